#include "frontends/cli/figures.h"

cli_figures cli_figures_of(const aj_risk *risk, bool is_sparse) {
    const aj_result *base = aj_risk_result(risk, AJ_BASE);
    const aj_kernel *kernel = aj_result_about(base)->kernel;
    cli_figures all = {risk,   aj_risk_about(risk),           base,
                       kernel, aj_kernel_about(kernel)->tape, .is_sparse = is_sparse};
    for (size_t a = 0; a < all.about->grid_count; a++)
        if (all.about->grid[a].move != AJ_MOVE_TO)
            all.shifts[all.shift_count++] = a;
    return all;
}

const char *cli_input_name(const cli_figures *all, size_t input) {
    const char *name = aj_tape_input_name(all->tape, input);
    return name ? name : "";
}

double cli_moved_value(const cli_figures *all, size_t scenario, size_t moved) {
    return aj_result_about(aj_risk_result(all->risk, scenario))->inputs[all->about->moved[moved]];
}

double cli_shift(const cli_figures *all, size_t scenario, size_t shift) {
    size_t axis = all->shifts[shift];
    if (scenario == AJ_BASE)
        return all->about->grid[axis].move == AJ_MOVE_TIMES;
    return aj_risk_rung(all->risk, scenario, axis);
}

size_t cli_greek_input(const cli_figures *all, size_t output, size_t index) {
    if (all->is_sparse)
        return aj_kernel_sparse_greek(all->kernel, output, index);
    const aj_kernel_info *kernel = aj_kernel_about(all->kernel);
    bool is_asked = aj_kernel_has_greeks(all->kernel, output) && index < kernel->greek_count;
    return is_asked ? kernel->greeks[index] : AJ_NOT_FOUND;
}

size_t cli_gamma_input(const cli_figures *all, size_t output, size_t index) {
    if (all->is_sparse)
        return aj_risk_sparse_gamma(all->risk, output, index);
    bool is_asked = aj_kernel_has_greeks(all->kernel, output) && index < all->about->gamma_count;
    return is_asked ? all->about->gammas[index] : AJ_NOT_FOUND;
}

bool cli_omits_gamma(const cli_figures *all, size_t output, size_t by, size_t input) {
    return all->is_sparse && aj_risk_gamma_is_zero(all->risk, output, by, input);
}

/* The Greeks of the figure's output or, if it has a `by`, those gammas. */
static void visit_derivatives(const cli_figures *all, cli_figure f, cli_visitor *visit,
                              void *data) {
    const aj_result *result = aj_risk_result(all->risk, f.scenario);
    for (size_t g = 0; (f.input = cli_greek_input(all, f.output, g)) != AJ_NOT_FOUND; g++) {
        if (cli_omits_gamma(all, f.output, f.by, f.input))
            continue;
        f.estimate = f.by == AJ_NOT_FOUND
                         ? aj_result_greek_at(result, f.output, f.input)
                         : aj_risk_gamma(all->risk, f.scenario, f.output, f.by, f.input);
        visit(all, &f, data);
    }
}

void cli_visit_scenario(const cli_figures *all, size_t scenario, cli_visitor *visit, void *data) {
    const aj_result *result = aj_risk_result(all->risk, scenario);
    for (size_t output = 0; output < aj_tape_outputs(all->tape); output++) {
        cli_figure f = {scenario, output, AJ_NOT_FOUND, AJ_NOT_FOUND,
                        aj_result_value_at(result, output)};
        visit(all, &f, data);
        visit_derivatives(all, f, visit, data);
        for (size_t k = 0; (f.by = cli_gamma_input(all, output, k)) != AJ_NOT_FOUND; k++)
            visit_derivatives(all, f, visit, data);
    }
}
