/* Comparing a backend with the oracle. Compiling is the cost, so many ops share one kernel, and
 * each run tries a point of every one of them. */
#include "conformance/ops/checked_op.h"

enum { MOST_RUNS = 24, MOST_SHARING = 32 };

typedef struct batch {
    aj_checked_op *const *members;
    size_t count;
    const char *backend;
    int device;
    size_t row; /* figures per output */
    double *point, *wanted, *got;
} batch;

static const double *point_in_run(const aj_checked_op *checked, size_t run) {
    size_t point = run % checked->finding.points;
    return checked->points + point * checked->inputs;
}

/* The op's `output` is number `at` of the batch, and its inputs start at number `first`. */
static void compare_output(const batch *b, aj_checked_op *checked, size_t output, size_t at,
                           size_t first) {
    const double *wanted = b->wanted + at * b->row, *got = b->got + at * b->row;
    double size =
        fmax(aj_figures_size(wanted, b->row), aj_figures_size(b->point + first, checked->inputs));
    for (size_t i = 0; i <= checked->inputs; i++) {
        size_t figure = i ? first + i : 0;
        if (aj_figures_alike(got[figure], wanted[figure], size))
            continue;
        const char *name = aj_tape_output_name(checked->tape, output);
        const char *input = i ? aj_tape_input_name(checked->tape, i - 1) : "";
        aj_checked_op_judge(checked, AJ_OP_WRONG,
                            "on %s, %s%s%s is %.12g, but the oracle gives %.12g, at %s", b->backend,
                            name, i ? "'s slope by " : "", input, got[figure], wanted[figure],
                            aj_checked_op_describe(checked, b->point + first));
    }
}

static void gather_point(const batch *b, size_t run) {
    double *to = b->point;
    for (size_t m = 0; m < b->count; m++) {
        const aj_checked_op *member = b->members[m];
        to = mempcpy(to, point_in_run(member, run), member->inputs * sizeof *to);
    }
}

static void compare_outputs(const batch *b) {
    size_t first_input = 0, at = 0;
    for (size_t m = 0; m < b->count; m++) {
        aj_checked_op *member = b->members[m];
        for (size_t output = 0; output < member->outputs; output++)
            compare_output(b, member, output, at++, first_input);
        first_input += member->inputs;
    }
}

static bool compare_run(const batch *b, const aj_kernel *oracle, const aj_kernel *kernel,
                        size_t run, aj_error *error) {
    gather_point(b, run);
    aj_error why;
    /* An op that draws has other draws here than alone, which may take it out of its domain. */
    if (!aj_run_at_point(oracle, b->point, b->wanted, &why))
        return (b->count == 1 && why.status != AJ_NO_MEMORY) || aj_fail_as(error, &why);
    if (!aj_run_at_point(kernel, b->point, b->got, error))
        return false;
    compare_outputs(b);
    return true;
}

static bool compare_kernels(batch *b, const aj_kernel *oracle, const aj_kernel *kernel,
                            aj_error *error) {
    const aj_tape *tape = aj_kernel_about(oracle)->tape;
    aj_arena arena = {0};
    b->row = 1 + aj_tape_inputs(tape);
    b->point = aj_arena_array(&arena, b->row, double);
    b->wanted = aj_arena_array(&arena, aj_tape_outputs(tape) * b->row, double);
    b->got = aj_arena_array(&arena, aj_tape_outputs(tape) * b->row, double);
    size_t runs = 0;
    for (size_t m = 0; m < b->count; m++)
        runs = aj_larger(runs, aj_smaller(b->members[m]->finding.points, MOST_RUNS));
    bool ok = !arena.failed || aj_fail_memory(error);
    for (size_t run = 0; ok && run < runs; run++)
        ok = compare_run(b, oracle, kernel, run, error);
    aj_arena_free(&arena);
    return ok;
}

static bool compare_batch(batch b, aj_error *error) {
    aj_tape *tape = aj_tape_new(b.members[0]->ops);
    for (size_t m = 0; m < b.count; m++) {
        char prefix[32];
        aj_format(prefix, sizeof prefix, "%zu.", m);
        aj_checked_op_record(b.members[m], tape, prefix);
    }
    aj_kernel *oracle = aj_compile_unhoisted(tape, "scalar", 0, error);
    aj_kernel *kernel = oracle ? aj_compile_unhoisted(tape, b.backend, b.device, error) : NULL;
    bool ok = kernel && compare_kernels(&b, oracle, kernel, error);
    aj_kernel_free(kernel);
    aj_kernel_free(oracle);
    aj_tape_free(tape);
    return ok;
}

static bool has_native(const aj_checked_op *checked) {
    for (size_t n = 0; n < checked->tape->natives.count; n++)
        if (checked->tape->natives.items[n].function)
            return true;
    return false;
}

static bool check_alone(aj_checked_op *checked, const char *backend, int device, aj_error *error) {
    aj_error why;
    if (compare_batch(
            (batch){.members = &checked, .count = 1, .backend = backend, .device = device}, &why))
        return true;
    if (why.status == AJ_UNAVAILABLE && has_native(checked))
        aj_checked_op_judge(checked, AJ_OP_RIGHT, "not run on %s: %s", backend, why.message);
    else if (why.status == AJ_UNAVAILABLE || why.status == AJ_NO_MEMORY)
        return aj_fail_as(error, &why);
    else
        aj_checked_op_judge(checked, AJ_OP_WRONG, "on %s, where the oracle runs: %s", backend,
                            why.message);
    return true;
}

/* When a shared run fails, running each op alone finds which is at fault. */
static bool check_together(batch b, aj_error *error) {
    aj_error why;
    if (!b.count || compare_batch(b, &why))
        return true;
    bool ok = why.status != AJ_NO_MEMORY || aj_fail_memory(error);
    for (size_t m = 0; ok && m < b.count; m++)
        ok = check_alone(b.members[m], b.backend, b.device, error);
    return ok;
}

bool aj_compare_with_oracle(aj_checked_op *checked_ops, size_t count, const char *backend,
                            int device, aj_error *error) {
    aj_checked_op *members[MOST_SHARING];
    batch b = {.members = members, .backend = backend, .device = device};
    bool ok = true;
    for (aj_checked_op *checked = checked_ops; ok && checked < checked_ops + count; checked++) {
        if (!checked->finding.points || checked->finding.verdict == AJ_OP_WRONG ||
            checked->is_brief)
            continue;
        if (has_native(checked)) /* a backend may refuse it */
            ok = check_alone(checked, backend, device, error);
        else
            members[b.count++] = checked;
        if (b.count == MOST_SHARING) {
            ok = check_together(b, error);
            b.count = 0;
        }
    }
    return ok && check_together(b, error);
}
