#include "conformance/jitter.h"

#include "codegen/choices.h"
#include "codegen/passes/simplify.h"
#include "engine/random/stream.h"

#include <float.h>
#include <xxhash.h>

enum { TRIALS = 8 };
static const double JITTER = 0x1p-30;

typedef struct trial {
    aj_derivatives derivatives;
    AJ_VECTOR(double) inputs; /* the run's, and then the constants that were rounded */
    size_t exact_inputs;
    aj_id *nodes; /* of each derivative asked for, or AJ_NONE if it is always 0 */
    double *draws, *plain, *up, *down;
    aj_arena arena;
} trial;

/* A number with few digits, such as a count or the place of a knot, came out exact. */
static bool is_rounded(double number) { return isfinite(number) && (float)number != number; }

/* ---- The program ---- */

/* As constants they would fold, and 0.1 + 0.2 - 0.3 would pass for exact. */
static bool turn_constants_into_inputs(trial *t, aj_program *program) {
    for (size_t i = 0; i < program->nodes.count; i++) {
        aj_node *node = &program->nodes.items[i];
        if (node->op != AJ_OP_CONST || !is_rounded(program->constants.items[node->immediate]))
            continue;
        if (!aj_push(&t->inputs, program->constants.items[node->immediate]))
            return false;
        *node = (aj_node){.op = AJ_OP_INPUT, .immediate = (aj_id)t->inputs.count - 1};
    }
    return true;
}

/* Keeps just the outputs that are asked about, and numbers the pairs by those. */
static bool simplify_outputs(const aj_tape *tape, aj_pairs *pairs, aj_program *simple) {
    aj_program view = tape->program;
    view.results = (aj_ids){0};
    bool ok = true;
    for (size_t p = 0, latest = AJ_NOT_FOUND; ok && p < pairs->count; p++) {
        aj_pair *pair = &pairs->items[p];
        if (pair->result != latest)
            ok = aj_push(&view.results, tape->program.results.items[pair->result]);
        latest = pair->result;
        pair->result = (aj_id)view.results.count - 1;
    }
    ok = ok && aj_simplify(&view, simple);
    free(view.results.items);
    return ok;
}

static bool differentiate(trial *t, const aj_program *program, const aj_pairs *pairs,
                          aj_error *error) {
    bool *wanted = aj_arena_array(&t->arena, t->inputs.count, bool);
    if (!wanted)
        return aj_fail_memory(error);
    for (size_t p = 0; p < pairs->count; p++)
        wanted[pairs->items[p].input] = true;
    aj_derivative_request request = {.results = program->results.count, .wanted = wanted};
    return aj_choose_mode(program, 1, &request, error) &&
           (aj_differentiate(program, &request, &t->derivatives) || aj_fail_memory(error));
}

static bool allocate(trial *t, const aj_tape *tape, const aj_pairs *pairs) {
    const aj_program *program = &t->derivatives.program;
    const aj_pairs *all = &t->derivatives.pairs;
    t->nodes = aj_arena_array(&t->arena, pairs->count, aj_id);
    t->draws = aj_arena_array(&t->arena, tape->draws.count, double);
    t->plain = aj_arena_array(&t->arena, program->nodes.count, double);
    t->up = aj_arena_array(&t->arena, program->nodes.count, double);
    t->down = aj_arena_array(&t->arena, program->nodes.count, double);
    if (t->arena.failed)
        return false;
    const aj_id *results = program->results.items + (program->results.count - all->count);
    for (size_t p = 0; p < pairs->count; p++) {
        const aj_pair *found = all->count ? bsearch(&pairs->items[p], all->items, all->count,
                                                    sizeof *found, aj_pair_order)
                                          : NULL;
        t->nodes[p] = found ? results[found - all->items] : AJ_NONE;
    }
    return true;
}

static bool prepare(trial *t, const aj_tape *tape, const aj_run_info *run,
                    const aj_pairs *derivatives, aj_error *error) {
    aj_pairs pairs = {0};
    aj_program simple = {0};
    bool ok = aj_assign(&pairs, derivatives);
    for (size_t i = 0; ok && i < t->exact_inputs; i++)
        ok = aj_push(&t->inputs, run->inputs[i]);
    ok = ok && simplify_outputs(tape, &pairs, &simple) && turn_constants_into_inputs(t, &simple);
    ok = (ok || aj_fail_memory(error)) && differentiate(t, &simple, &pairs, error) &&
         (allocate(t, tape, &pairs) || aj_fail_memory(error));
    aj_program_free(&simple);
    free(pairs.items);
    return ok;
}

/* ---- Trials ---- */

static bool may_round(const trial *t, const aj_node *node) {
    switch (node->op) {
    case AJ_OP_INPUT: return node->immediate >= t->exact_inputs;
    case AJ_OP_ADD:
    case AJ_OP_SUB:
    case AJ_OP_MUL:
    case AJ_OP_CHAIN:
    case AJ_OP_DIV:
    case AJ_OP_SQRT:
    case AJ_OP_CALL: AJ_FUNCTIONS(AJ_CASE) return true;
    default: return false;
    }
}

static void evaluate(const trial *t, uint64_t seed, double jitter, double *values) {
    const aj_program *program = &t->derivatives.program;
    for (aj_id id = 0; id < program->nodes.count; id++) {
        aj_program_update(program, &(aj_ids){&id, 1, 1}, (aj_leaves){t->inputs.items, t->draws},
                          values);
        if (!may_round(t, &program->nodes.items[id]) || !is_rounded(values[id]))
            continue;
        double between_ones = (double)XXH3_64bits_withSeed(&id, sizeof id, seed) * 0x1p-63 - 1;
        values[id] *= 1 + jitter * between_ones;
    }
}

/* Jitter may flip a condition, but seldom both ways, so the lesser movement is rounding's. */
static void add_trial(const trial *t, uint64_t seed, size_t count, double *roundings) {
    aj_program_evaluate(&t->derivatives.program, (aj_leaves){t->inputs.items, t->draws}, t->plain);
    evaluate(t, seed, JITTER, t->up);
    evaluate(t, seed, -JITTER, t->down);
    for (size_t p = 0; p < count; p++) {
        aj_id id = t->nodes[p];
        if (id == AJ_NONE)
            continue;
        double moved = fmin(fabs(t->up[id] - t->plain[id]), fabs(t->down[id] - t->plain[id]));
        roundings[p] += isfinite(moved) ? moved * (DBL_EPSILON / JITTER) / TRIALS : 0;
    }
}

/* A path that the run did not take might have far larger terms than any that it did. */
static bool run_trials(trial *t, const aj_tape *tape, const aj_run_info *run, size_t count,
                       double *roundings, aj_error *error) {
    aj_run_options options = aj_run_defaults();
    options.paths = run->paths;
    options.seed = run->seed;
    options.sampler = run->sampler;
    options.factors = run->factors;
    aj_stream stream;
    if (!aj_stream_open(&stream, tape, &options, error))
        return false;
    uint64_t samples = run->sampler == AJ_ANTITHETIC ? run->paths / 2 : run->paths;
    for (uint32_t n = 0; n < TRIALS; n++) {
        uint32_t sample = (uint32_t)(n % samples);
        if (run->sampler == AJ_SOBOL)
            aj_stream_sample(&stream, sample, 0, t->draws);
        else
            aj_stream_sample(&stream, 0, sample, t->draws);
        add_trial(t, n, count, roundings);
    }
    aj_stream_close(&stream);
    return true;
}

bool aj_measure_rounding(const aj_tape *tape, const aj_run_info *run, const aj_pairs *derivatives,
                         double *roundings, aj_error *error) {
    trial t = {.exact_inputs = tape->inputs.count};
    bool ok = prepare(&t, tape, run, derivatives, error) &&
              run_trials(&t, tape, run, derivatives->count, roundings, error);
    aj_derivatives_free(&t.derivatives);
    free(t.inputs.items);
    aj_arena_free(&t.arena);
    return ok;
}
