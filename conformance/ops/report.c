/* The checks in turn, and their report. */
#include "backends/backend.h"
#include "conformance/ops/checked_op.h"

struct aj_op_report {
    AJ_VECTOR(aj_checked_op) checked_ops;
    AJ_VECTOR(const char *) backends;
};

static bool choose_ops(aj_op_report *report, const aj_ops *ops, const char *name, aj_error *error) {
    const aj_op *only = name ? aj_ops_find(ops, name, error) : NULL, *op;
    if (name && !only)
        return false;
    for (size_t i = 0; (op = aj_ops_at(ops, i)); i++) {
        aj_checked_op checked = {.ops = ops};
        checked.finding = (aj_op_finding){.op = op,
                                          .detail = "",
                                          .point = "",
                                          .argument = "",
                                          .value = NAN,
                                          .adjoint = NAN,
                                          .bump = NAN};
        if ((!only || op == only) && !aj_push(&report->checked_ops, checked))
            return aj_fail_memory(error);
    }
    return true;
}

static bool choose_backends(aj_op_report *report, const aj_op_check_options *options,
                            aj_error *error) {
    bool named = options->backend && strcmp(options->backend, "auto") != 0;
    const aj_backend *only = named ? aj_backend_named(options->backend, error) : NULL, *backend;
    if (named && !only)
        return false;
    for (size_t i = 0; (backend = aj_backend_at(i)); i++) {
        if (backend->is_oracle || (only && backend != only))
            continue;
        aj_probe probe = backend->probe(options->device);
        if (only && !probe.available)
            return aj_fail(error, AJ_UNAVAILABLE, "%s is unavailable: %s", only->name,
                           probe.detail);
        if (probe.available && !aj_push(&report->backends, backend->name))
            return aj_fail_memory(error);
    }
    return true;
}

/* The standard ops are checked on every call, and a large one takes seconds to compile. */
static bool can_be_brief(const aj_checked_op *checked, const aj_op_check_options *options) {
    enum { LARGE = 1000 };
    const aj_op *op = checked->finding.op;
    return !options->op && aj_op_is_standard(op) && !op->rule && checked->finding.nodes > LARGE;
}

static bool check_on_oracle(aj_checked_op *checked, const aj_op_check_options *options,
                            aj_error *error) {
    const double *at = options->at;
    if (!aj_checked_op_prepare(checked, error))
        return false;
    checked->is_brief = can_be_brief(checked, options);
    if (checked->oracle && !aj_checked_op_sample(checked, at, error))
        return false;
    if (!checked->finding.points)
        return true;
    bool second_order = !at;
    return aj_check_derivatives(checked, second_order, error) &&
           (at || checked->is_brief || aj_check_seams(checked, error));
}

static bool check_all(aj_op_report *report, const aj_op_check_options *options, aj_error *error) {
    aj_checked_op *checked_ops = report->checked_ops.items;
    size_t count = report->checked_ops.count;
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = check_on_oracle(&checked_ops[i], options, error);
    for (size_t i = 0; ok && i < report->backends.count; i++)
        ok = aj_compare_with_oracle(checked_ops, count, report->backends.items[i], options->device,
                                    error);
    for (size_t i = 0; ok && i < count; i++) {
        aj_op_finding *finding = &checked_ops[i].finding;
        bool needs_proof = finding->op->rule && !options->at;
        finding->passed = finding->verdict < (needs_proof ? AJ_OP_UNTESTED : AJ_OP_WRONG);
        ok = !checked_ops[i].arena.failed || aj_fail_memory(error);
    }
    return ok;
}

aj_op_report *aj_check_ops(const aj_ops *ops, const aj_op_check_options *options, aj_error *error) {
    aj_op_check_options chosen = aj_op_check_defaults();
    aj_op_report *report = calloc(1, sizeof *report);
    bool ok = report ? aj_options_read(&chosen, options, error) : aj_fail_memory(error);
    if (ok && chosen.at && !isfinite(*chosen.at))
        ok = aj_fail(error, AJ_INVALID, "the point to check must be finite");
    if (ok && choose_ops(report, ops, chosen.op, error) &&
        choose_backends(report, &chosen, error) && check_all(report, &chosen, error))
        return report;
    aj_op_report_free(report);
    return NULL;
}

void aj_op_report_free(aj_op_report *report) {
    if (!report)
        return;
    for (size_t i = 0; i < report->checked_ops.count; i++)
        aj_checked_op_free(&report->checked_ops.items[i]);
    free(report->checked_ops.items);
    free(report->backends.items);
    free(report);
}

bool aj_op_report_passed(const aj_op_report *report) {
    for (size_t i = 0; i < report->checked_ops.count; i++)
        if (!report->checked_ops.items[i].finding.passed)
            return false;
    return true;
}

const aj_op_finding *aj_op_report_finding(const aj_op_report *report, size_t index) {
    return index < report->checked_ops.count ? &report->checked_ops.items[index].finding : NULL;
}

const char *aj_op_report_backend(const aj_op_report *report, size_t index) {
    return index < report->backends.count ? report->backends.items[index] : NULL;
}
