/* An option far out of the money is 0 with an error of 0, just as one that has expired is. Paths
 * far from the centre tell the two apart. */
#include "risk/review/circle.h"
#include "risk/review/review.h"

enum { POINTS = 12 };
static const double NEAR = 0.5, FAR = 7; /* in standard deviations */

static bool is_constant(const aj_result *result, size_t output) {
    const aj_program *program = &result->info.kernel->tape->program;
    return result->figures[output].error == 0 &&
           program->nodes.items[program->results.items[output]].flags & AJ_RANDOM;
}

/* Sets, by output, whether some path on the circle has a value other than the run's. */
static void find_departures(const aj_result *result, const aj_circle *circle, double *values,
                            bool *departs) {
    const aj_program *program = &circle->tape->program;
    double rounding = result->info.kernel->info.precision == AJ_FP32 ? 1e-5 : 1e-9;
    for (int point = 0; point < POINTS; point++) {
        const double *draws = aj_circle_draws(circle, 2 * M_PI * point / POINTS);
        aj_program_evaluate(program, (aj_leaves){result->info.inputs, draws}, values);
        for (size_t o = 0; o < program->results.count; o++) {
            double mean = result->figures[o].value;
            double gap = fabs(values[program->results.items[o]] - mean);
            departs[o] |= gap > rounding * fmax(fabs(mean), 1);
        }
    }
}

/* Antithetic pairs cancel an odd payoff exactly, and that one departs near the centre too. */
static bool find_unseen(const aj_result *result, aj_concern *concern, aj_arena *arena) {
    const aj_tape *tape = result->info.kernel->tape;
    aj_circle near = aj_circle_make(tape, 0, NEAR, arena),
              far = aj_circle_make(tape, 0, FAR, arena);
    double *values = aj_arena_array(arena, tape->program.nodes.count, double);
    bool *departs_near = aj_arena_array(arena, tape->outputs.count, bool);
    bool *departs_far = aj_arena_array(arena, tape->outputs.count, bool);
    if (arena->failed)
        return false;
    if (result->info.sampler == AJ_ANTITHETIC)
        find_departures(result, &near, values, departs_near);
    find_departures(result, &far, values, departs_far);
    for (size_t o = 0; o < tape->outputs.count; o++)
        if (is_constant(result, o) && departs_far[o] && !departs_near[o])
            aj_concern_add(concern, o, AJ_NOT_FOUND);
    return true;
}

bool aj_review_unseen(aj_result *result) {
    bool any_constant = false;
    for (size_t o = 0; o < result->info.kernel->figures.outputs; o++)
        any_constant |= is_constant(result, o);
    if (!any_constant)
        return true;
    aj_concern concern = {.kind = "unreliable", .figures = "values and Greeks"};
    aj_arena arena = {0};
    concern.failed |= !find_unseen(result, &concern, &arena);
    aj_arena_free(&arena);
    return aj_result_warn(result, &concern,
                          AJ_UNTRUSTED ": every path gave the same value, and rarer paths give "
                                       "another. Run more paths, if those matter");
}
