/* What the stages of a risk run share. A point is one set of inputs: the base is point 0, and the
 * scenarios follow. */
#ifndef AJ_RISK_RISK_H
#define AJ_RISK_RISK_H

#include "risk/bumping.h"
#include "risk/grid.h"
#include "risk/progress.h"
#include "risk/run/result.h"

#include <adjoin/risk.h>

/* One output's gammas by one input that it depends on: one for each Greek that is not always 0. */
typedef struct aj_gamma_row {
    size_t by, output;
    size_t first, count; /* among a point's gammas */
    size_t first_greek;  /* among the kernel's */
    bool is_bumped;
} aj_gamma_row;

struct aj_risk {
    aj_risk_info info;
    const aj_kernel *kernel; /* which the results keep alive */
    size_t points, inputs, outputs, greeks;
    aj_grid grid;
    double *values; /* [point][input] */
    const char **labels;
    aj_result **results;
    aj_estimate *changes;         /* [point][output] */
    AJ_VECTOR(aj_gamma_row) rows; /* by input, and then by output */
    AJ_VECTOR(bool) zero_gammas;  /* for each of a point's gammas, whether it is always 0 */
    aj_pairs sparse_rows;         /* in order: the output and input of each row that has others */
    size_t gammas_per_point;
    aj_estimate *gammas; /* [point][row][Greek] */
    AJ_VECTOR(aj_warning) warnings;
    aj_arena arena;

    /* Used only while running. */
    aj_run_options run;
    aj_phases phases;
    uint8_t *signs; /* of the tape's nodes, over all points */
};

/* Reading a request, which aj_risk_accepts does with no kernel. Points include the base. */
bool aj_mark_gammas(const aj_tape *tape, const aj_risk_options *options, bool *marks,
                    aj_error *error);
bool aj_count_points(const aj_grid *grid, const aj_risk_options *options, size_t *points,
                     aj_error *error);
bool aj_figures_fit(double figures, aj_error *error);

/* The numbers of the marks that are set, in the risk's arena. NULL without memory. */
const size_t *aj_list_marked(aj_risk *risk, const bool *marks, size_t size, size_t *count);

/* "scenario 3 (crash)", or "scenario 3 (spot = 80)". Use it as `aj_name_scenario(...).text`. */
typedef struct aj_scenario_name {
    char text[512];
} aj_scenario_name;
aj_scenario_name aj_name_scenario(const aj_risk *risk, size_t point);

/* From the results. False without memory. */
bool aj_gather_warnings(aj_risk *risk);

/* How many scenarios one job of this kernel should take. Each block of draws serves them all, and
 * each costs memory. */
size_t aj_scenarios_per_job(const aj_kernel *kernel);
/* Runs the job, for its contrasts alone. */
bool aj_job_contrasts(const aj_kernel *kernel, const aj_job *job, aj_estimate *contrasts,
                      aj_error *error);

#endif
