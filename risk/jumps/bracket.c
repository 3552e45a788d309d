/* Narrowing an arc to one short bracket. Each round cuts the bracket into equal stretches, keeps
 * one at random, and divides the weight by the chance of that. Any chances above 0 leave the
 * estimate unbiased, and good ones keep its noise down. */
#include "risk/jumps/arc.h"

enum { MOST_STRETCHES = 4, MOST_ROUNDS = 16 };

typedef struct cut {
    size_t stretches;
    /* The chance that is spread evenly, which finds two crossings that hide in one stretch. */
    double exploring;
} cut;

/* The crossing is placed by linear interpolation, which is poor across a kink and worse beside a
 * plateau. */
static size_t halvings_for(const aj_slice *slice) {
    return slice->rests_at_zero ? 14 : slice->is_kinked ? 9 : 8;
}

/* The first round cuts in four, which costs one evaluation more than two halvings and loses far
 * less to exploring. A stretch half as long hides a pair about half as often. The chances were
 * tuned on an autocallable and a daily barrier. */
static size_t plan_rounds(const aj_slice *slice, cut *rounds) {
    static const double EXPLORING[MOST_ROUNDS] = {0.08, 0.05, 0.025, 0.012, 0.006};
    size_t count = halvings_for(slice) - 1;
    for (size_t r = 0; r < count; r++)
        rounds[r] = (cut){r ? 2 : MOST_STRETCHES, EXPLORING[r]};
    return count;
}

size_t aj_arc_evaluations(const aj_slice *slice) {
    enum { AT_ENDS = 2, AT_CROSSING = 7 };
    cut rounds[MOST_ROUNDS];
    size_t evaluations = AT_ENDS + AT_CROSSING;
    for (size_t r = 0, count = plan_rounds(slice, rounds); r < count; r++)
        evaluations += rounds[r].stretches - 1;
    return evaluations;
}

/* ---- The chances ---- */

/* How many conditions differ between the ends of each stretch. */
static void count_changes(const aj_arcs *arcs, const aj_arc_point *points, size_t stretches,
                          aj_value *changes) {
    for (size_t c = 0; c < arcs->slice->conditions.count; c++) {
        aj_value before = aj_pick(points[0].conditions[c], 1, 0);
        for (size_t s = 0; s < stretches; s++) {
            aj_value after = aj_pick(points[s + 1].conditions[c], 1, 0);
            aj_value differs = aj_abs(aj_sub(after, before));
            changes[s] = c ? aj_add(changes[s], differs) : differs;
            before = after;
        }
    }
}

/* Turns numbers into their shares of their sum, or into `otherwise` if that is 0 or not finite. */
static void make_shares(aj_value *numbers, const aj_value *otherwise, size_t count) {
    aj_value sum = numbers[0];
    for (size_t s = 1; s < count; s++)
        sum = aj_add(sum, numbers[s]);
    aj_value inverse = aj_div(1, sum), is_usable = aj_sub(1.5, aj_mul(sum, inverse));
    for (size_t s = 0; s < count; s++)
        numbers[s] = aj_pick(is_usable, aj_mul(numbers[s], inverse), otherwise[s]);
}

/* Each stretch's share of how far a part moves, among those where a condition changes. A small
 * floor keeps rounding from deciding it, so that all backends choose alike. */
static void share_by_rise(const aj_arc_point *points, size_t stretches, size_t part,
                          const aj_value *by_changes, const aj_value *changes, aj_value *shares) {
    aj_value floor = aj_mul(1e-4, aj_abs(points[1].parts[part]));
    for (size_t s = 0; s < stretches; s++) {
        aj_value rise = aj_abs(aj_sub(points[s + 1].parts[part], points[s].parts[part]));
        shares[s] = aj_pick(changes[s], aj_add(rise, floor), 0);
    }
    make_shares(shares, by_changes, stretches);
}

static void find_chances(const aj_arcs *arcs, const aj_arc_point *points, cut r,
                         aj_value *chances) {
    /* In an accrual every change counts, and rises mislead, since jumps cancel in them. */
    double by_rise = arcs->slice->is_accrual ? 0 : 0.8;
    size_t parts = by_rise > 0 ? arcs->slice->part_count : 0;
    aj_value changes[MOST_STRETCHES] = {0}, by_changes[MOST_STRETCHES] = {0};
    aj_value shares[MOST_STRETCHES] = {0};
    count_changes(arcs, points, r.stretches, changes);
    for (size_t s = 0; s < r.stretches; s++) {
        by_changes[s] = changes[s];
        shares[s] = aj_number(1 / (double)r.stretches);
    }
    make_shares(by_changes, shares, r.stretches);
    double guided = 1 - r.exploring;
    for (size_t s = 0; s < r.stretches; s++)
        chances[s] = aj_add(aj_mul(by_changes[s], guided * (1 - by_rise)),
                            r.exploring / (double)r.stretches);
    for (size_t p = 0; p < parts; p++) {
        share_by_rise(points, r.stretches, p, by_changes, changes, shares);
        for (size_t s = 0; s < r.stretches; s++)
            chances[s] = aj_add(chances[s], aj_mul(shares[s], guided * by_rise / (double)parts));
    }
}

/* ---- Choosing ---- */

/* `beyond[s]` is positive where the stretch that was chosen is later than s. */
typedef struct choice {
    aj_value beyond[MOST_STRETCHES];
    size_t stretches;
} choice;

static choice choose(aj_arcs *arcs, const aj_value *chances, size_t stretches) {
    choice made = {.stretches = stretches};
    aj_value left = aj_arc_uniform(arcs);
    for (size_t s = 0; s + 1 < stretches; s++)
        made.beyond[s] = left = aj_sub(left, chances[s]);
    /* Rounding may leave a little over, which must not go to a stretch that has no chance. */
    made.beyond[stretches - 2] = aj_min(left, chances[stretches - 1]);
    return made;
}

static aj_value chosen(const choice *made, const aj_value *options) {
    aj_value value = options[0];
    for (size_t s = 1; s < made->stretches; s++)
        value = aj_pick(made->beyond[s - 1], options[s], value);
    return value;
}

/* From a value at each point, those at the two ends of the chosen stretch. */
static void keep_ends(const choice *made, const aj_value *at_points, aj_value *near,
                      aj_value *far) {
    *near = chosen(made, at_points);
    *far = chosen(made, at_points + 1);
}

/* It overwrites the bracket's values, which the first and last points share. */
static void keep_stretch(const aj_slice *slice, const choice *made, const aj_arc_point *points,
                         aj_bracket *b) {
    aj_value x[MOST_STRETCHES + 1], y[MOST_STRETCHES + 1];
    for (size_t s = 0; s <= made->stretches; s++) {
        x[s] = points[s].cos;
        y[s] = points[s].sin;
    }
    keep_ends(made, x, &b->near.cos, &b->far.cos);
    keep_ends(made, y, &b->near.sin, &b->far.sin);
    for (size_t p = 0; p < slice->part_count; p++) {
        for (size_t s = 0; s <= made->stretches; s++)
            x[s] = points[s].parts[p];
        keep_ends(made, x, &b->near.parts[p], &b->far.parts[p]);
    }
    for (size_t c = 0; c < slice->conditions.count; c++) {
        for (size_t s = 0; s <= made->stretches; s++)
            x[s] = points[s].conditions[c];
        keep_ends(made, x, &b->near.conditions[c], &b->far.conditions[c]);
    }
}

/* ---- The rounds ---- */

static aj_arc_point point_after(aj_arcs *arcs, const aj_arc_point *from, double angle) {
    aj_value cos_cos = aj_mul(from->cos, cos(angle)), sin_sin = aj_mul(from->sin, sin(angle));
    aj_arc_point point = {.cos = aj_sub(cos_cos, sin_sin)};
    aj_value sin_cos = aj_mul(from->sin, cos(angle)), cos_sin = aj_mul(from->cos, sin(angle));
    point.sin = aj_add(sin_cos, cos_sin);
    aj_arc_evaluate(arcs, &point, NULL, NULL);
    return point;
}

static void narrow(aj_arcs *arcs, aj_bracket *b, cut r, double width) {
    aj_arc_point points[MOST_STRETCHES + 1];
    points[0] = b->near;
    aj_value chances[MOST_STRETCHES] = {0};
    for (size_t s = 1; s < r.stretches; s++)
        points[s] = point_after(arcs, &b->near, width * (double)s / (double)r.stretches);
    points[r.stretches] = b->far;
    if (!aj_tape_recording(arcs->tape))
        return;
    find_chances(arcs, points, r, chances);
    choice made = choose(arcs, chances, r.stretches);
    b->weight = aj_div(b->weight, chosen(&made, chances));
    keep_stretch(arcs->slice, &made, points, b);
}

aj_bracket aj_narrow_arc(aj_arcs *arcs) {
    double width = M_PI_2;
    aj_bracket b = {.near = {aj_number(1), aj_number(0), NULL, NULL},
                    .weight = aj_number(sqrt(M_PI_2) / width)};
    aj_arc_evaluate(arcs, &b.near, NULL, NULL);
    b.far = point_after(arcs, &b.near, width);
    cut rounds[MOST_ROUNDS];
    for (size_t r = 0, count = plan_rounds(arcs->slice, rounds); r < count; r++) {
        narrow(arcs, &b, rounds[r], width);
        width /= (double)rounds[r].stretches;
    }
    return b;
}
