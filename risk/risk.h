/* What the stages of a risk run share. A point is one set of inputs: the base is point 0, and the
 * scenarios follow. */
#ifndef AJ_RISK_RISK_H
#define AJ_RISK_RISK_H

#include "risk/bumping.h"
#include "risk/progress.h"
#include "risk/run/kernel.h"

#include <adjoin/risk.h>

struct aj_risk {
    aj_risk_info info;
    const aj_kernel *kernel; /* which the results keep alive */
    size_t points, inputs, outputs, greeks;
    double *values; /* [point][input] */
    const char **labels;
    aj_result **results;
    aj_estimate *changes; /* [point][output] */
    aj_estimate *gammas;  /* see aj_gammas_at */
    bool *is_bumped;      /* [gamma][output] */
    AJ_VECTOR(aj_warning) warnings;
    aj_arena arena;

    /* Used only while running. */
    aj_run_options run;
    aj_stages stages;
};

/* One point's gammas by the input `info.gammas[gamma]`, as [output][Greek]. */
static inline aj_estimate *aj_gammas_at(const aj_risk *risk, size_t point, size_t gamma) {
    return risk->gammas + (point * risk->info.gamma_count + gamma) * risk->outputs * risk->greeks;
}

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

/* These fill in one input's gammas at every point, for the outputs that need their method. */
bool aj_gammas_nested(aj_risk *risk, size_t gamma, aj_error *error);
bool aj_gammas_bumped(aj_risk *risk, size_t gamma, aj_error *error);

#endif
