/* A check as JSON. */
#include "frontends/cli/check.h"

#include <math.h>

static void json_backend(cli_json *json, const aj_backend_check *backend) {
    cli_json_object(json, NULL, CLI_LINES);
    cli_json_string(json, "name", backend->name);
    cli_json_string(json, "verdict", aj_check_verdict_name(backend->verdict));
    cli_json_string(json, "reason", backend->reason);
    if (backend->paths) {
        cli_json_string(json, "device", backend->device);
        cli_json_string(json, "compiler", backend->compiler);
        cli_json_string(json, "precision", cli_precisions[backend->precision]);
        cli_json_count(json, "paths", backend->paths);
        cli_json_number(json, "compile_seconds", backend->compile_seconds);
        cli_json_number(json, "run_seconds", backend->run_seconds);
    }
    if (*backend->worst) {
        cli_json_string(json, "worst", backend->worst);
        cli_json_number(json, "difference", backend->difference);
        cli_json_number(json, "tolerance", backend->tolerance);
        cli_json_count(json, "ill_conditioned", backend->ill_conditioned);
    }
    cli_json_close(json);
}

static void json_greek(cli_json *json, const aj_check *check, size_t index) {
    const aj_greek_check *greek = aj_check_greek(check, index);
    const aj_bump *bump;
    cli_json_object(json, NULL, CLI_LINES);
    cli_json_string(json, "output", aj_tape_output_name(cli_check_tape(check), greek->output));
    cli_json_string(json, "input", aj_tape_input_name(cli_check_tape(check), greek->input));
    cli_json_string(json, "verdict", aj_check_verdict_name(greek->verdict));
    cli_json_string(json, "reason", greek->reason);
    cli_json_figure(json, greek->greek);
    cli_json_number(json, "paths_to_settle", greek->paths_to_settle ? greek->paths_to_settle : NAN);
    cli_json_string(json, "side", greek->side > 0 ? "up" : greek->side < 0 ? "down" : "central");
    cli_json_string(json, "mirror", cli_check_input(check, greek->mirror));
    cli_json_array(json, "bumps", CLI_LINES);
    for (size_t k = 0; (bump = aj_check_bump(check, index, k)); k++) {
        cli_json_object(json, NULL, CLI_ONE_LINE);
        cli_json_number(json, "size", bump->size);
        cli_json_number(json, "slope", bump->slope);
        cli_json_estimate(json, "difference", bump->difference);
        cli_json_number(json, "allowance", bump->allowance);
        cli_json_close(json);
    }
    cli_json_close(json);
    cli_json_close(json);
}

static void json_gamma(cli_json *json, const aj_check *check, const aj_gamma_check *gamma) {
    cli_json_object(json, NULL, CLI_LINES);
    cli_json_string(json, "output", aj_tape_output_name(cli_check_tape(check), gamma->output));
    cli_json_string(json, "by", cli_check_input(check, gamma->by));
    cli_json_string(json, "input", cli_check_input(check, gamma->input));
    cli_json_string(json, "verdict", aj_check_verdict_name(gamma->verdict));
    cli_json_string(json, "reason", gamma->reason);
    cli_json_figure(json, gamma->gamma);
    cli_json_string(json, "method", gamma->method);
    cli_json_estimate(json, "second_difference", gamma->second_difference);
    cli_json_number(json, "by_step", gamma->by_step);
    cli_json_number(json, "input_step", gamma->input_step);
    cli_json_number(json, "tolerance", gamma->tolerance);
    cli_json_close(json);
}

static void json_gammas(cli_json *json, const aj_check *check) {
    const aj_check_info *info = aj_check_about(check);
    cli_json_count(json, "gamma_paths", info->gamma_paths);
    cli_json_count(json, "passed_gammas", info->passed_gammas);
    cli_json_count(json, "open_gammas", info->open_gammas);
    cli_json_count(json, "skipped_gammas", info->skipped_gammas);
    cli_json_count(json, "failed_gammas", info->failed_gammas);
    cli_json_count(json, "zero_gammas", info->zero_gammas);
    cli_json_array(json, "gammas", CLI_LINES);
    for (size_t i = 0; i < info->gamma_count; i++)
        json_gamma(json, check, aj_check_gamma(check, i));
    cli_json_close(json);
}

static void json_greeks(cli_json *json, const aj_check *check) {
    const aj_check_info *info = aj_check_about(check);
    cli_json_number(json, "threshold", info->threshold);
    cli_json_count(json, "passed_greeks", info->passed_greeks);
    cli_json_count(json, "open_greeks", info->open_greeks);
    cli_json_count(json, "skipped_greeks", info->skipped_greeks);
    cli_json_count(json, "failed_greeks", info->failed_greeks);
    cli_json_count(json, "zero_greeks", info->zero_greeks);
    cli_json_array(json, "greeks", CLI_LINES);
    for (size_t i = 0; i < info->greek_count; i++)
        json_greek(json, check, i);
    cli_json_close(json);
}

void cli_print_check_json(const aj_check *check) {
    const aj_check_info *info = aj_check_about(check);
    cli_json json = {0};
    cli_json_object(&json, NULL, CLI_LINES);
    cli_json_bool(&json, "passed", info->passed);
    cli_json_string(&json, "verdict", aj_check_verdict_name(info->verdict));
    cli_json_string(&json, "precision", cli_precisions[info->precision]);
    cli_json_string(&json, "mode", cli_modes[info->mode]);
    cli_json_bool(&json, "hoisted", info->hoisted);
    cli_json_string(&json, "jumps", cli_jump_modes[info->jumps]);
    cli_json_array(&json, "backends", CLI_LINES);
    for (size_t i = 0; i < info->backend_count; i++)
        json_backend(&json, aj_check_backend(check, i));
    cli_json_close(&json);
    json_greeks(&json, check);
    if (info->risk)
        json_gammas(&json, check);
    cli_json_object(&json, "cost", CLI_LINES);
    cli_json_count(&json, "paths", info->timed_paths);
    cli_json_count(&json, "arcs", info->timed_arcs);
    cli_json_number(&json, "adjoint_seconds", info->adjoint_seconds);
    cli_json_number(&json, "bump_seconds", info->bump_seconds);
    cli_json_count(&json, "timed_inputs", info->timed_inputs);
    cli_json_close(&json);
    cli_json_warnings(&json, info->result, info->risk);
    cli_json_run(&json, "run", cli_check_run(check), NULL);
    cli_json_close(&json);
}
