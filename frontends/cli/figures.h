/* The figures of a risk run that there are to print. */
#ifndef AJ_CLI_FIGURES_H
#define AJ_CLI_FIGURES_H

#include <adjoin/risk.h>

typedef struct cli_figures {
    const aj_risk *risk;
    const aj_risk_info *about;
    const aj_result *base;
    const aj_kernel *kernel;
    const aj_tape *tape;
    bool is_sparse; /* Greeks and gammas that are always 0 are left out */
    size_t shifts[AJ_MAX_GRID_AXES], shift_count; /* the axes of the grid that are not levels */
} cli_figures;

cli_figures cli_figures_of(const aj_risk *risk, bool is_sparse);

/* "" for AJ_NOT_FOUND. */
const char *cli_input_name(const cli_figures *all, size_t input);
/* A scenario's value of the nth input that any scenario moves. */
double cli_moved_value(const cli_figures *all, size_t scenario, size_t moved);
/* Its factor or amount in the nth shift. In the base run that is the one that changes nothing. */
double cli_shift(const cli_figures *all, size_t scenario, size_t shift);
/* The inputs of an output's Greeks, from `index` 0, and then AJ_NOT_FOUND. */
size_t cli_greek_input(const cli_figures *all, size_t output, size_t index);
/* Likewise, the inputs by which those Greeks are differentiated again. */
size_t cli_gamma_input(const cli_figures *all, size_t output, size_t index);
bool cli_omits_gamma(const cli_figures *all, size_t output, size_t by, size_t input);

typedef struct cli_figure {
    size_t scenario, output;
    size_t input, by; /* AJ_NOT_FOUND for a value, and the second also for a Greek */
    aj_estimate estimate;
} cli_figure;

typedef void cli_visitor(const cli_figures *all, const cli_figure *figure, void *data);

/* Each output's value, Greeks and gammas. */
void cli_visit_scenario(const cli_figures *all, size_t scenario, cli_visitor *visit, void *data);

/* Point 0 is the base run, and the scenarios follow. */
static inline size_t cli_scenario_at(size_t point) { return point ? point - 1 : AJ_BASE; }

/* As an aligned table with its footer, or as CSV. */
bool cli_print_figures(const aj_risk *risk, bool is_csv, bool is_sparse, aj_error *error);

#endif
