/* Gammas of a kinked payoff: the slope of its Greeks over a bump, on the same draws. */
#include "risk/gammas/pilot.h"

typedef struct bumper {
    aj_risk *risk;
    aj_gamma_group group;
    aj_bump_choice *choices; /* by row, at the point in hand */
    aj_slope_queue queue;
} bumper;

static bool run_queue(bumper *b, aj_error *error) {
    if (aj_queue_run(&b->queue, b->risk->run.paths, error))
        return true;
    const aj_gamma_row *first = b->group.rows, *last = first + b->group.count - 1;
    if (aj_is_outside_domain(error))
        aj_error_set(error, error->status, "while bumping '%s'%s for gammas: %s",
                     aj_tape_input_name(b->risk->kernel->tape, first->by),
                     first->by == last->by ? "" : " and others", error->message);
    return false;
}

static void queue_level(bumper *b, size_t point, int level) {
    bool is_started = false;
    for (size_t r = 0; r < b->group.count; r++) {
        const aj_bump_choice *choice = &b->choices[r];
        if (!choice->size || choice->level != level)
            continue;
        if (!is_started)
            aj_queue_bump(&b->queue, point);
        is_started = true;
        aj_queue_row(&b->queue, &b->group.rows[r], point, choice->size, choice->sides,
                     aj_gammas_at(b->risk, point, &b->group.rows[r]));
    }
}

static bool warn_of_poor_bumps(const bumper *b, size_t point) {
    aj_concern concern = {.kind = "unreliable", .figures = "gammas"};
    for (size_t r = 0; r < b->group.count; r++)
        if (b->choices[r].is_unreliable)
            aj_concern_add(&concern, b->group.rows[r].output, b->group.rows[r].by);
    return aj_result_warn(
        b->risk->results[point], &concern,
        AJ_UNTRUSTED
        ": no bump is both small enough to be free of bias and large enough for many paths to "
        "cross a kink. Run more paths, or move the input away from any condition on it");
}

/* One input at the edge of its domain must not make the others' bumps one-sided. */
static bool must_split(const bumper *b) {
    if (b->group.rows[0].by == b->group.rows[b->group.count - 1].by)
        return false;
    for (size_t r = 0; r < b->group.count; r++)
        if (b->group.rows[r].is_bumped &&
            (!b->choices[r].size || b->choices[r].sides != AJ_BOTH_SIDES))
            return true;
    return false;
}

/* Where the input changes nearest the middle of a group that has several. */
static size_t middle_of(aj_gamma_group group) {
    size_t r = group.count / 2;
    int way = group.rows[r].by == group.rows[0].by ? 1 : -1;
    while (group.rows[r].by == group.rows[r - 1].by)
        r += (size_t)way;
    return r;
}

static bool bump_points(aj_risk *risk, aj_gamma_group group, size_t first, size_t end,
                        aj_error *error);

static bool bump_point(bumper *b, size_t point, aj_error *error) {
    if (!aj_choose_bumps(b->risk, b->group, point, b->choices, error))
        return false;
    if (must_split(b)) {
        size_t middle = middle_of(b->group);
        aj_gamma_group before = {b->group.rows, middle};
        aj_gamma_group after = {b->group.rows + middle, b->group.count - middle};
        return bump_points(b->risk, before, point, point + 1, error) &&
               bump_points(b->risk, after, point, point + 1, error);
    }
    for (int level = 0; level < AJ_PILOT_LEVELS; level++) {
        queue_level(b, point, level);
        if (aj_queue_is_full(&b->queue) && !run_queue(b, error))
            return false;
    }
    return warn_of_poor_bumps(b, point) || aj_fail_memory(error);
}

static bool bump_points(aj_risk *risk, aj_gamma_group group, size_t first, size_t end,
                        aj_error *error) {
    bumper b = {risk, group, calloc(group.count, sizeof *b.choices), {.risk = risk}};
    bool ok = b.choices || aj_fail_memory(error);
    for (size_t point = first; ok && point < end; point++)
        ok = bump_point(&b, point, error);
    ok = ok && run_queue(&b, error);
    aj_queue_free(&b.queue);
    free(b.choices);
    return ok;
}

bool aj_gammas_bumped(aj_risk *risk, aj_gamma_group group, aj_error *error) {
    return bump_points(risk, group, 0, risk->points, error);
}
