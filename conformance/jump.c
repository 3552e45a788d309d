#include "conformance/jump.h"

#include "engine/tape/conditions.h"

#include <float.h>

/* In instructions evaluated. */
#define SEARCH_BUDGET 1e8
#define TOTAL_BUDGET 1e9 /* past it, each search tries only the fewest paths */
enum { FEWEST_PATHS = 64, PARTS = 4 };

bool aj_jump_finder_open(aj_jump_finder *finder, const aj_check *check, aj_error *error) {
    const aj_tape *tape = check->tape;
    *finder = (aj_jump_finder){.check = check};
    finder->has_branches = aj_has_effect(&tape->program, AJ_MAY_HIDE_JUMP, AJ_RANDOM);
    finder->has_rules = aj_has_effect(&tape->program, AJ_SETS_SLOPE, 0);
    aj_arena *arena = &finder->arena;
    finder->inputs = aj_arena_copy(arena, check->inputs, aj_tape_inputs(tape), sizeof(double));
    finder->draws = aj_arena_array(arena, aj_tape_draws(tape), double);
    finder->values = aj_arena_array(arena, aj_tape_nodes(tape), double);
    finder->other_values = aj_arena_array(arena, aj_tape_nodes(tape), double);
    aj_run_options philox = aj_run_defaults();
    philox.seed = check->run.seed;
    if ((!arena->failed || aj_fail_memory(error)) &&
        aj_stream_open(&finder->stream, tape, &philox, error))
        return true;
    aj_arena_free(arena);
    return false;
}

void aj_jump_finder_close(aj_jump_finder *finder) {
    aj_stream_close(&finder->stream);
    aj_arena_free(&finder->arena);
}

static double output_at(aj_jump_finder *finder, const aj_jump_search *search, double x,
                        double *values) {
    const aj_program *program = &finder->check->tape->program;
    finder->inputs[search->input] = x;
    aj_program_evaluate(program, (aj_leaves){finder->inputs, finder->draws}, values);
    finder->inputs[search->input] = finder->check->inputs[search->input];
    finder->work += (double)program->nodes.count;
    return values[program->results.items[search->output]];
}

/* Which part rises least like the others, and by how much more than their median. */
static int odd_part(const double y[PARTS + 1], double *excess) {
    double rises[PARTS], sum = 0;
    int low = 0, high = 0;
    for (int i = 0; i < PARTS; i++) {
        rises[i] = y[i + 1] - y[i];
        sum += rises[i];
        low = rises[i] < rises[low] ? i : low;
        high = rises[i] > rises[high] ? i : high;
    }
    double median = (sum - rises[low] - rises[high]) / (PARTS - 2);
    int odd = rises[high] - median > median - rises[low] ? high : low;
    *excess = rises[odd] - median;
    return odd;
}

/* Narrows the interval to its odd part, again and again. The excess that a bend, a kink or a ramp
 * causes shrinks with the interval, and a jump's does not. Returns whether it lasted to the end. */
static bool close_in(aj_jump_finder *finder, const aj_jump_search *search, double *from, double *to,
                     double *size) {
    double y[PARTS + 1];
    double least = 1e3 * DBL_EPSILON * finder->check->magnitudes[search->output];
    y[0] = output_at(finder, search, *from, finder->values);
    y[PARTS] = output_at(finder, search, *to, finder->values);
    do {
        double x[PARTS + 1] = {[0] = *from, [PARTS] = *to};
        for (int i = 1; i < PARTS; i++) {
            x[i] = *from + (*to - *from) * i / PARTS;
            y[i] = output_at(finder, search, x[i], finder->values);
        }
        int odd = odd_part(y, size);
        if (!(fabs(*size) > least))
            return false;
        least = fmax(least, fabs(*size) / 4);
        *from = x[odd];
        *to = x[odd + 1];
        y[0] = y[odd];
        y[PARTS] = y[odd + 1];
    } while (*to - *from > fmax(search->finest, 4 * DBL_EPSILON * fabs(*to)));
    return true;
}

/* The first select that switches between the two points, or NULL. */
static const aj_node *switched_select(aj_jump_finder *finder, const aj_jump_search *search,
                                      double from, double to) {
    const aj_program *program = &finder->check->tape->program;
    output_at(finder, search, from, finder->values);
    output_at(finder, search, to, finder->other_values);
    for (size_t i = 0; i < program->nodes.count; i++) {
        const aj_node *node = &program->nodes.items[i];
        if (node->op != AJ_OP_SELECT ||
            !(aj_condition_of(program, node).effects & AJ_MAY_HIDE_JUMP))
            continue;
        aj_id condition = aj_operands(program, node)[0];
        if ((finder->values[condition] > 0) != (finder->other_values[condition] > 0))
            return node;
    }
    return NULL;
}

static bool jumps_on_path(aj_jump_finder *finder, const aj_jump_search *search, uint64_t path,
                          aj_jump *jump) {
    const aj_program *program = &finder->check->tape->program;
    double from = search->from, to = search->to, size;
    aj_stream_sample(&finder->stream, 0, path, finder->draws);
    if (!close_in(finder, search, &from, &to, &size))
        return false;
    /* A switch on the inputs alone is at the same place on every path, and biases no Greek. */
    const aj_node *select = switched_select(finder, search, from, to);
    const aj_node *condition =
        select ? &program->nodes.items[aj_operands(program, select)[0]] : NULL;
    if (condition && !(condition->flags & AJ_RANDOM))
        return false;
    *jump = (aj_jump){path, to, size, select ? select->site : AJ_NONE};
    return true;
}

bool aj_find_jump(aj_jump_finder *finder, const aj_jump_search *search, aj_jump *jump) {
    double limit = fmin(finder->work + SEARCH_BUDGET, TOTAL_BUDGET);
    for (uint64_t path = 0;; path++) {
        bool is_within_budget = path < search->paths && finder->work < limit;
        if (path >= FEWEST_PATHS && !is_within_budget)
            return false;
        if (jumps_on_path(finder, search, path, jump))
            return true;
    }
}
