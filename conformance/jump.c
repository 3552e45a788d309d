#include "conformance/jump.h"

#include <float.h>

#define HUNT_BUDGET 1e8
#define TOTAL_BUDGET 1e9 /* past it, each hunt tries only the fewest paths */
enum { FEWEST_PATHS = 64, PARTS = 4 };

bool aj_hunter_open(aj_hunter *hunter, const aj_check *check, aj_error *error) {
    const aj_tape *tape = check->tape;
    *hunter = (aj_hunter){.check = check};
    for (size_t i = 0; i < tape->program.nodes.count; i++) {
        const aj_node *node = &tape->program.nodes.items[i];
        if (node->flags & (AJ_SMOOTH | AJ_IN_RULE))
            continue;
        bool is_random = node->flags & AJ_RANDOM;
        hunter->has_branches |= is_random && (node->op == AJ_OP_SELECT || node->op == AJ_OP_CALL);
        hunter->has_rules |= node->op == AJ_OP_ATTACH || node->op == AJ_OP_STOP;
    }
    aj_arena *arena = &hunter->arena;
    hunter->inputs = aj_arena_copy(arena, check->inputs, aj_tape_inputs(tape), sizeof(double));
    hunter->draws = aj_arena_array(arena, aj_tape_draws(tape), double);
    hunter->values = aj_arena_array(arena, aj_tape_nodes(tape), double);
    hunter->other_values = aj_arena_array(arena, aj_tape_nodes(tape), double);
    aj_run_options philox = aj_run_defaults();
    philox.seed = check->run.seed;
    if ((!arena->failed || aj_fail_memory(error)) &&
        aj_stream_open(&hunter->stream, tape, &philox, error))
        return true;
    aj_arena_free(arena);
    return false;
}

void aj_hunter_close(aj_hunter *hunter) {
    aj_stream_close(&hunter->stream);
    aj_arena_free(&hunter->arena);
}

static double output_at(aj_hunter *hunter, const aj_hunt *hunt, double x, double *values) {
    const aj_program *program = &hunter->check->tape->program;
    hunter->inputs[hunt->input] = x;
    aj_program_evaluate(program, (aj_leaves){hunter->inputs, hunter->draws}, values);
    hunter->inputs[hunt->input] = hunter->check->inputs[hunt->input];
    hunter->work += (double)program->nodes.count;
    return values[program->results.items[hunt->output]];
}

/* Which part rises least like the others, and by how much more than their median. */
static int odd_part(const double y[PARTS + 1], double *excess) {
    double rises[PARTS], sum = 0;
    int low = 0, high = 0;
    for (int i = 0; i < PARTS; i++) {
        sum += rises[i] = y[i + 1] - y[i];
        low = rises[i] < rises[low] ? i : low;
        high = rises[i] > rises[high] ? i : high;
    }
    double median = (sum - rises[low] - rises[high]) / (PARTS - 2);
    int odd = rises[high] - median > median - rises[low] ? high : low;
    *excess = rises[odd] - median;
    return odd;
}

/* Closes in on the odd part again and again. What a bend, a kink or a ramp adds to it shrinks with
 * the interval, and only a jump's share lasts. */
static bool close_in(aj_hunter *hunter, const aj_hunt *hunt, double *from, double *to,
                     double *size) {
    double y[PARTS + 1], least = 1e3 * DBL_EPSILON * hunter->check->magnitudes[hunt->output];
    y[0] = output_at(hunter, hunt, *from, hunter->values);
    y[PARTS] = output_at(hunter, hunt, *to, hunter->values);
    do {
        double x[PARTS + 1] = {[0] = *from, [PARTS] = *to};
        for (int i = 1; i < PARTS; i++) {
            x[i] = *from + (*to - *from) * i / PARTS;
            y[i] = output_at(hunter, hunt, x[i], hunter->values);
        }
        int odd = odd_part(y, size);
        if (!(fabs(*size) > least))
            return false;
        least = fmax(least, fabs(*size) / 4);
        *from = x[odd];
        *to = x[odd + 1];
        y[0] = y[odd];
        y[PARTS] = y[odd + 1];
    } while (*to - *from > fmax(hunt->finest, 4 * DBL_EPSILON * fabs(*to)));
    return true;
}

/* The first select that switches between the two points, or NULL. */
static const aj_node *switched_select(aj_hunter *hunter, const aj_hunt *hunt, double from,
                                      double to) {
    const aj_program *program = &hunter->check->tape->program;
    output_at(hunter, hunt, from, hunter->values);
    output_at(hunter, hunt, to, hunter->other_values);
    for (size_t i = 0; i < program->nodes.count; i++) {
        const aj_node *node = &program->nodes.items[i];
        if (node->op != AJ_OP_SELECT || node->flags & (AJ_SMOOTH | AJ_IN_RULE))
            continue;
        aj_id condition = aj_operands(program, node)[0];
        if ((hunter->values[condition] > 0) != (hunter->other_values[condition] > 0))
            return node;
    }
    return NULL;
}

static bool jumps_on_path(aj_hunter *hunter, const aj_hunt *hunt, uint64_t path, aj_jump *jump) {
    const aj_program *program = &hunter->check->tape->program;
    double from = hunt->from, to = hunt->to, size;
    aj_stream_sample(&hunter->stream, 0, path, hunter->draws);
    if (!close_in(hunter, hunt, &from, &to, &size))
        return false;
    /* A switch on the inputs alone is at the same place on every path, and biases no Greek. */
    const aj_node *select = switched_select(hunter, hunt, from, to);
    if (select && !(program->nodes.items[aj_operands(program, select)[0]].flags & AJ_RANDOM))
        return false;
    *jump = (aj_jump){path, to, size, select ? select->site : AJ_NONE};
    return true;
}

bool aj_find_jump(aj_hunter *hunter, const aj_hunt *hunt, aj_jump *jump) {
    double limit = fmin(hunter->work + HUNT_BUDGET, TOTAL_BUDGET);
    for (uint64_t path = 0; path < FEWEST_PATHS || (path < hunt->paths && hunter->work < limit);
         path++)
        if (jumps_on_path(hunter, hunt, path, jump))
            return true;
    return false;
}
