#include "conformance/jump.h"

#include "conformance/inputs.h"
#include "engine/tape/conditions.h"

#include <float.h>

/* In instructions evaluated. */
#define SEARCH_BUDGET 1e8
#define TOTAL_BUDGET 1e9 /* past it, each search tries only the fewest paths */
enum { FEWEST_PATHS = 64, PARTS = 4 };

bool aj_jump_finder_open(aj_jump_finder *finder, const aj_check *check, const aj_result *centre,
                         aj_error *error) {
    const aj_tape *tape = centre->info.kernel->tape;
    *finder = (aj_jump_finder){check, tape,
                               .of_path = aj_result_about(centre->plain ? centre->plain : centre)};
    finder->has_branches = aj_has_effect(&tape->program, AJ_MAY_HIDE_JUMP, AJ_RANDOM);
    finder->has_rules = aj_has_effect(&tape->program, AJ_SETS_SLOPE, 0);
    aj_arena *arena = &finder->arena;
    finder->inputs = aj_arena_array(arena, aj_tape_inputs(check->of_path), double);
    finder->is_read = aj_arena_array(arena, aj_tape_nodes(tape), aj_marks);
    finder->draws = aj_arena_array(arena, aj_tape_draws(tape), double);
    finder->values = aj_arena_array(arena, aj_tape_nodes(tape), double);
    finder->other_values = aj_arena_array(arena, aj_tape_nodes(tape), double);
    aj_run_options philox = aj_run_defaults();
    philox.seed = check->run.seed;
    return (!arena->failed || aj_fail_memory(error)) &&
           aj_stream_open(&finder->stream, tape, &philox, error);
}

void aj_jump_finder_close(aj_jump_finder *finder) {
    aj_stream_close(&finder->stream);
    aj_arena_free(&finder->arena);
}

static double output_of(const aj_program *program, aj_jump_finder *finder,
                        const aj_jump_search *search, double x, double *values) {
    const aj_check *check = finder->check;
    memcpy(finder->inputs, finder->of_path->inputs,
           aj_tape_inputs(check->of_path) * sizeof *finder->inputs);
    aj_shift_input(check, search->input, x - check->inputs[search->input], finder->inputs);
    finder->inputs[search->input] = x; /* to the last bit */
    aj_program_evaluate(program, (aj_leaves){finder->inputs, finder->draws}, values);
    finder->work += (double)program->nodes.count;
    return values[program->results.items[search->output]];
}

static void mark_read(aj_jump_finder *finder, size_t output) {
    const aj_program *program = &finder->tape->program;
    memset(finder->is_read, 0, program->nodes.count * sizeof *finder->is_read);
    finder->is_read[program->results.items[output]] = 1;
    aj_spread_backwards(program, AJ_BY_SLOPE_OR_CONDITION, finder->is_read);
}

/* Of what goes into the live values that the output reads. */
static double sum_of_arguments(const aj_jump_finder *finder, const double *values) {
    const aj_program *program = &finder->tape->program;
    double sum = 0;
    for (size_t i = 0; i < program->nodes.count; i++) {
        const aj_node *node = &program->nodes.items[i];
        const aj_id *operands = aj_operands(program, node);
        if (!finder->is_read[i])
            continue;
        if (node->op == AJ_OP_MEAN || node->op == AJ_OP_QUANTILE)
            sum += values[operands[0]];
        else if (node->op == AJ_OP_FIT && values[operands[AJ_FIT_INCLUDED]] > 0)
            sum += values[operands[AJ_FIT_TARGET]];
    }
    return sum;
}

static double output_at(aj_jump_finder *finder, const aj_jump_search *search, double x,
                        double *values) {
    double output = output_of(&finder->of_path->kernel->tape->program, finder, search, x, values);
    return finder->tape->is_staged ? output + sum_of_arguments(finder, values) : output;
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
    const aj_program *program = &finder->tape->program;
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

/* Holding a condition can part the branches of an honest `piecewise` that reads it. */
static bool payoff_jumps_too(aj_jump_finder *finder, const aj_jump_search *search, double from,
                             double to, double size) {
    if (finder->tape == finder->check->runner->tape)
        return true;
    const aj_program *program = &finder->check->of_path->program; /* the shorter of the two */
    double before = output_of(program, finder, search, from, finder->values);
    double after = output_of(program, finder, search, to, finder->values);
    return fabs(after - before) > fabs(size) / 2;
}

static bool jumps_on_path(aj_jump_finder *finder, const aj_jump_search *search, uint64_t path,
                          aj_jump *jump) {
    const aj_program *program = &finder->tape->program;
    double from = search->from, to = search->to, size;
    aj_stream_sample(&finder->stream, 0, path, finder->draws);
    if (!close_in(finder, search, &from, &to, &size))
        return false;
    if (search->is_for_proof && !payoff_jumps_too(finder, search, from, to, size))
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

aj_jump_search aj_search_within(const aj_jump_finder *finder, const aj_greek_check *greek,
                                double size) {
    double centre = finder->check->inputs[greek->input];
    return (aj_jump_search){.output = greek->output,
                            .input = greek->input,
                            .from = greek->side > 0 ? centre : centre - size,
                            .to = greek->side < 0 ? centre : centre + size};
}

static double work_limit(const aj_jump_finder *finder) {
    return fmin(finder->work + SEARCH_BUDGET, TOTAL_BUDGET);
}

static bool may_try(const aj_jump_finder *finder, const aj_jump_search *search, uint64_t path,
                    double limit) {
    return path < FEWEST_PATHS || (path < search->paths && finder->work < limit);
}

bool aj_find_jump(aj_jump_finder *finder, const aj_jump_search *search, aj_jump *jump) {
    double limit = work_limit(finder);
    mark_read(finder, search->output);
    for (uint64_t path = 0; may_try(finder, search, path, limit); path++)
        if (jumps_on_path(finder, search, path, jump))
            return true;
    return false;
}

aj_output_range aj_sample_range(aj_jump_finder *finder, const aj_jump_search *search) {
    double limit = work_limit(finder), least = INFINITY, greatest = -INFINITY;
    uint64_t path = 0;
    mark_read(finder, search->output);
    for (; may_try(finder, search, path, limit); path++) {
        aj_stream_sample(&finder->stream, 0, path, finder->draws);
        double from = output_at(finder, search, search->from, finder->values);
        double to = output_at(finder, search, search->to, finder->values);
        least = fmin(least, fmin(from, to));
        greatest = fmax(greatest, fmax(from, to));
    }
    return (aj_output_range){greatest - least, path};
}
