/* Gammas, ladders and scenarios: more of a kernel's risk, all on the same draws.
 * docs/risk.md describes the methods. */
#ifndef ADJOIN_RISK_H
#define ADJOIN_RISK_H

#include <adjoin/run.h>

typedef struct aj_risk aj_risk;

/* Inputs that differ from the base run's. */
typedef struct aj_scenario {
    const char *label; /* may be NULL */
    const aj_binding *inputs;
    size_t input_count;
} aj_scenario;

/* `count` scenarios that move one input evenly from `from` to `to`, both included. */
typedef struct aj_ladder {
    const char *input;
    double from, to;
    size_t count;
} aj_ladder;

/* What a ladder's rungs are: levels of its input, factors of its base value, or amounts added. */
typedef enum aj_move { AJ_MOVE_TO, AJ_MOVE_TIMES, AJ_MOVE_PLUS } aj_move;

/* What follows the name where a shift is written, as in "spot*=0.9". */
static inline const char *aj_move_sign(aj_move move) {
    return move == AJ_MOVE_TO ? "" : move == AJ_MOVE_TIMES ? "*" : "+";
}

/* A shift may name an array, and then moves every element. A date input moves by whole days. */
typedef struct aj_grid_axis {
    aj_ladder ladder;
    aj_move move;
} aj_grid_axis;

#define AJ_MAX_GRID_AXES 16
#define AJ_MAX_SCENARIOS 100000
#define AJ_MAX_MATRIX_ROWS 5000000
#define AJ_MAX_RISK_FIGURES 100000000 /* inputs, values, Greeks and gammas, over all scenarios */

typedef struct aj_risk_options {
    size_t size;
    const aj_run_options *run; /* the base run; NULL is the defaults */
    /* Every Greek is differentiated again by each of these inputs. An array's name stands for its
     * elements. */
    const char *const *gammas;
    size_t gamma_count;
    const aj_scenario *scenarios;
    size_t scenario_count;
    const aj_ladder *ladder; /* in place of scenarios */
    /* In place of either: every combination of these ladders' rungs, the last moving fastest. They
     * are applied in order. Each point has a label such as "spot*=0.9 vol+=0.01". */
    const aj_grid_axis *grid;
    size_t grid_count;
    /* In place of any of those: a scenario for each row, as [row][input], with every input of the
     * tape in order. */
    const double *matrix;
    size_t matrix_rows;
} aj_risk_options;

static inline aj_risk_options aj_risk_defaults(void) {
    aj_risk_options options;
    memset(&options, 0, sizeof options);
    options.size = sizeof options;
    return options;
}

/* Scenarios and bumped gammas run on the kernel as it is. Nested gammas compile another for the
 * same backend. Each scenario's figures are those that aj_run would give for its inputs. */
AJ_API aj_risk *aj_risk_run(const aj_kernel *kernel, const aj_risk_options *options,
                            aj_error *error);
AJ_API void aj_risk_free(aj_risk *risk);
/* Refuses a wrong name, a bad grid or far too many figures, before time goes on compiling. */
AJ_API bool aj_risk_accepts(const aj_tape *tape, const aj_compile_options *compile,
                            const aj_risk_options *options, aj_error *error);

/* Only the library makes these, so the struct may grow. */
typedef struct aj_risk_info {
    const size_t *gammas; /* the inputs that Greeks were differentiated by, in order */
    size_t gamma_count;
    const size_t *moved; /* the inputs that any scenario sets, in order */
    size_t moved_count;
    size_t scenario_count;
    double compile_seconds; /* the kernel's, and those of the nested ones */
    double run_seconds;
    const aj_grid_axis *grid; /* the options' grid or ladder */
    size_t grid_count;
} aj_risk_info;

AJ_API const aj_risk_info *aj_risk_about(const aj_risk *risk);

/* Scenarios count from 0, and this stands for the base run. Outputs and inputs go by their numbers
 * on the tape. A number that is out of range gives NULL or NaN. */
#define AJ_BASE SIZE_MAX

AJ_API const aj_result *aj_risk_result(const aj_risk *risk, size_t scenario);
/* Every scenario at once: fills values[scenario][output], and greeks[scenario][n] with those that
 * aj_kernel_sparse_greek lists, output by output. */
AJ_API void aj_risk_estimates(const aj_risk *risk, aj_estimate *values, aj_estimate *greeks);
/* NULL if the scenario has none. */
AJ_API const char *aj_risk_label(const aj_risk *risk, size_t scenario);
/* The scenario's level, factor or amount on one axis of the grid. NaN for the base run. */
AJ_API double aj_risk_rung(const aj_risk *risk, size_t scenario, size_t axis);
/* The output's value less the base run's, with the error of that difference. */
AJ_API aj_estimate aj_risk_change(const aj_risk *risk, size_t scenario, size_t output);
/* The derivative by input `by` of the output's Greek by `input`; NaN if it is not finite. */
AJ_API aj_estimate aj_risk_gamma(const aj_risk *risk, size_t scenario, size_t output, size_t by,
                                 size_t input);
/* "nested", which differentiates twice, or "bump", which bumps the Greeks. */
AJ_API const char *aj_risk_gamma_method(const aj_risk *risk, size_t output, size_t by);
/* Whether the form of the tape makes that gamma 0, whatever the inputs and draws. */
AJ_API bool aj_risk_gamma_is_zero(const aj_risk *risk, size_t output, size_t by, size_t input);
/* The inputs `by` that give the output any other gamma, in order from `index` 0, and then
 * AJ_NOT_FOUND. */
AJ_API size_t aj_risk_sparse_gamma(const aj_risk *risk, size_t output, size_t index);

/* The base run's warnings, and then one for each kind that scenarios have, whose message says
 * which. NULL past the last one. Each scenario's result also holds its own. */
AJ_API const aj_warning *aj_risk_warning(const aj_risk *risk, size_t index);

/* One self-contained page that plots and lists the scenarios. A grid of two ladders, and the Greeks
 * by a table of inputs, are heat maps. */
AJ_API char *aj_risk_html(const aj_risk *risk, const char *title, aj_error *error);

#endif
