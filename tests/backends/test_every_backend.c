/* One suite for every backend in the table, and on a CPU for every instruction set. Some backends
 * take a good part of a second to compile, so each test gets much from one kernel. */
#include "backends/cpu/isa.h"
#include "risk/run/job.h"
#include "tests/support/patterns.h"
#include "tests/support/testing.h"

typedef struct subject {
    const aj_backend *backend;
    const aj_isa *isa; /* to force, or NULL */
    char test_name[128];
} subject;

/* Skips the test if the backend cannot run here. */
static const aj_backend *backend_under_test(void **state) {
    const subject *tested = *state;
    setenv("ADJOIN_ISA", tested->isa ? tested->isa->name : "", 1);
    aj_probe probe = tested->backend->probe(0);
    if (!probe.available) {
        print_message("%s\n", probe.detail);
        skip();
    }
    return tested->backend;
}

static aj_kernel *compile(const aj_backend *backend, const aj_tape *tape, aj_mode mode) {
    aj_compile_options options = aj_compile_defaults();
    options.no_hoist = true, options.mode = mode;
    aj_error error = {0};
    aj_kernel *kernel = aj_compile_on(backend, tape, &options, &error);
    assert_succeeds(kernel, error);
    return kernel;
}

static aj_result *run(const aj_kernel *kernel, aj_sampler sampler, uint64_t paths, int threads) {
    aj_run_options options = aj_run_defaults();
    options.sampler = sampler, options.paths = paths, options.threads = threads;
    aj_error error = {0};
    aj_result *result = aj_run(kernel, &options, &error);
    assert_succeeds(result, error);
    return result;
}

/* The contract's tolerance, with a floor for figures that cancel to 0. Or none at all. */
static void check_agree(const aj_tape *tape, const aj_result *got, const aj_result *want,
                        bool exactly) {
    for (size_t o = 0; o < aj_tape_outputs(tape); o++)
        for (size_t i = 0; i <= aj_tape_inputs(tape); i++) {
            aj_estimate a = i ? aj_result_greek_at(got, o, i - 1) : aj_result_value_at(got, o);
            aj_estimate b = i ? aj_result_greek_at(want, o, i - 1) : aj_result_value_at(want, o);
            double allowed = exactly ? 0 : 1e-10 * (fabs(b.value) + fmax(b.error, 1e-4));
            assert_that(isfinite(b.value));
            assert_close(a.value, b.value, 0, allowed);
            assert_close(a.error, b.error, 0, allowed);
        }
}

/* ---- Each instruction, straight through the backend's table ---- */

static const double special[] = {0.0, -0.0, 1, -1, 0.5, 3, 710, -746, INFINITY, -INFINITY, NAN};

enum { SPECIALS = AJ_COUNT(special), SCENARIOS = 3 * SPECIALS * SPECIALS };

/* Every pair for the first two operands, three times over with others for the rest. */
static void fill_tables(double tables[SCENARIOS][AJ_MOST_OPERANDS]) {
    for (uint32_t s = 0; s < SCENARIOS; s++) {
        uint32_t picks[AJ_MOST_OPERANDS];
        aj_philox((uint32_t[4]){s}, 0, picks);
        picks[0] = s, picks[1] = s / SPECIALS;
        for (size_t k = 0; k < AJ_MOST_OPERANDS; k++)
            tables[s][k] = special[picks[k] % SPECIALS];
    }
}

static void check_columns(const aj_program *program, const double *table, const double *means,
                          double *values) {
    aj_program_evaluate(program, (aj_leaves){table, (double[]){0.5}}, values);
    for (size_t c = 0; c < program->results.count; c++) {
        double wanted = values[program->results.items[c]];
        if (!is_close(means[c], wanted, 1e-15, 0))
            fail_here("%s%s of %g, %g, %g, %g is %.17g, not %.17g", c % 2 ? "1 / " : "",
                      pattern_of_column(c), table[0], table[1], table[2], table[3], means[c],
                      wanted);
    }
}

static void sum_one_chunk(const aj_backend *backend, const aj_code *code, const aj_task *task,
                          uint32_t paths, double *sums) {
    aj_error error = {0};
    void *worker = backend->open(code, task, &error);
    assert_succeeds(worker, error);
    assert_succeeds(backend->sum(worker, &(aj_chunk){.count = paths}, 1, sums, &error), error);
    backend->close(worker);
}

static void instructions_on_ties_zeros_infinities_and_nan(void **state) {
    const aj_backend *backend = backend_under_test(state);
    static double tables[SCENARIOS][AJ_MOST_OPERANDS];
    fill_tables(tables);
    aj_tape *tape = aj_tape_new(NULL);
    aj_uniform(tape);
    aj_program program = program_of_patterns();
    aj_build build = {tape, &program, AJ_MOST_OPERANDS, .columns = program.results.count,
                      .values = 1};
    aj_stream stream = {.count = 1, .kinds = tape->draws.items};
    aj_arena arena = {0};
    double *sums = aj_arena_array(&arena, SCENARIOS * aj_sums_size(&build), double);
    double *values = aj_arena_array(&arena, program.nodes.count, double);

    aj_task task = {&stream, tables[0], .scenarios = SCENARIOS};
    aj_error error = {0};
    aj_code *code = backend->compile(&build, &error);
    assert_succeeds(code, error);
    for (uint32_t paths = 5; paths < 100; paths += 64) { /* narrow and wide rows run other code */
        sum_one_chunk(backend, code, &task, paths, sums);
        for (size_t s = 0; s < SCENARIOS; s++)
            check_columns(&program, tables[s], sums + s * aj_sums_size(&build), values);
    }
    backend->release(code);
    aj_arena_free(&arena);
    aj_program_free(&program);
    aj_tape_free(tape);
}

/* ---- Whole runs ---- */

static void greeks_at_ties_and_past_dead_branches(void **state) {
    const aj_backend *backend = backend_under_test(state);
    aj_tape *tape = aj_tape_new(NULL);
    aj_value x = aj_input(tape, "x", 2), y = aj_input(tape, "y", 2), gap = aj_sub(x, y);
    const struct {
        const char *name;
        aj_value value;
        double mean, by_x, by_y;
    } cases[] = {
        {"max", aj_max(x, y), 2, 0.5, 0.5},
        {"min", aj_min(x, aj_mul(y, 1)), 2, 0.5, 0.5},
        {"abs", aj_abs(gap), 0, 0, 0},
        {"select", aj_select(gap, x, aj_mul(y, y)), 4, 0, 4},
        {"root", aj_sqrt(aj_mul(aj_max(aj_neg(x), 0), y)), 0, 0, 0},
        {"log", aj_select(gap, aj_log(gap), aj_div(x, y)), 1, 0.5, -0.5},
        {"copy", x, 2, 1, 0},
    };
    for (size_t i = 0; i < AJ_COUNT(cases); i++)
        aj_output(tape, cases[i].name, cases[i].value);
    aj_kernel *kernel = compile(backend, tape, AJ_REVERSE);
    aj_result *result = run(kernel, AJ_PHILOX, 1, 1);
    for (size_t i = 0; i < AJ_COUNT(cases); i++) {
        assert_exactly(aj_result_value_at(result, i).value, cases[i].mean);
        assert_exactly(aj_result_greek_at(result, i, 0).value, cases[i].by_x);
        assert_exactly(aj_result_greek_at(result, i, 1).value, cases[i].by_y);
    }
    aj_result_free(result);
    aj_kernel_free(kernel);
    aj_tape_free(tape);
}

static void ties_of_products_are_not_fused_away(void **state) {
    const aj_backend *backend = backend_under_test(state);
    aj_tape *tape = aj_tape_new(NULL);
    aj_value a = aj_input(tape, "a", 0.3), b = aj_input(tape, "b", 0.3), u = aj_uniform(tape);
    aj_value gap = aj_sub(aj_mul(b, u), aj_mul(a, u));
    aj_output(tape, "above", aj_select(gap, 1, 0));
    aj_output(tape, "size", aj_abs(gap));
    aj_kernel *kernel = compile(backend, tape, AJ_REVERSE);
    aj_result *result = run(kernel, AJ_PHILOX, 64, 1);
    assert_exactly(aj_result_value(result, "above").value, 0);
    assert_exactly(aj_result_greek(result, "size", "a").value, 0);
    aj_result_free(result);
    aj_kernel_free(kernel);
    aj_tape_free(tape);
}

/* The slope of 1 / y by y underflows, but that of log(1 / y) by log(y) is -1. */
static void a_huge_divisor_keeps_its_greek(void **state) {
    const aj_backend *backend = backend_under_test(state);
    aj_tape *tape = aj_tape_new(NULL);
    aj_value y = aj_exp(aj_add(aj_input(tape, "x", 400), aj_normal(tape)));
    aj_output(tape, "log", aj_log(aj_div(1, y)));
    aj_kernel *kernels[] = {compile(backend, tape, AJ_TANGENT), compile(backend, tape, AJ_REVERSE),
                            compile(aj_backend_at(0), tape, AJ_REVERSE)};
    for (size_t i = 0; i < AJ_COUNT(kernels); i++) {
        aj_result *result = run(kernels[i], AJ_PHILOX, 8, 1);
        assert_close(aj_result_greek(result, "log", "x").value, -1, 1e-14, 0);
        aj_result_free(result);
        aj_kernel_free(kernels[i]);
    }
    aj_tape_free(tape);
}

/* A random walk with an option on each step, a repeated output and a constant one. */
static aj_tape *book(void) {
    aj_tape *tape = aj_tape_new(NULL);
    aj_value spot = aj_input(tape, "spot", 1), vol = aj_input(tape, "vol", 0.1), call = spot;
    aj_output(tape, "constant", aj_mul(vol, 3));
    aj_normal(tape); /* dead, but it keeps its number */
    for (int step = 0; step < 70; step++) {
        aj_value draw = step % 5 == 3 ? aj_sub(aj_uniform(tape), 0.5) : aj_normal(tape);
        spot = aj_mul(spot, aj_exp(aj_mul(vol, draw)));
        call = aj_max(aj_sub(spot, 1), 0);
        char name[16];
        aj_format(name, sizeof name, "call[%d]", step);
        aj_output(tape, name, call);
    }
    aj_output(tape, "again", call);
    return tape;
}

static void many_outputs_on_ragged_path_counts(void **state) {
    const aj_backend *backend = backend_under_test(state);
    aj_tape *tape = book();
    aj_kernel *kernel = compile(backend, tape, AJ_CHEAPER_MODE);
    aj_kernel *oracle = compile(aj_backend_at(0), tape, AJ_CHEAPER_MODE);
    const struct {
        aj_sampler sampler;
        uint64_t paths;
    } runs[] = {{AJ_PHILOX, 1},       {AJ_PHILOX, 7}, {AJ_PHILOX, 4099}, {AJ_ANTITHETIC, 7},
                {AJ_ANTITHETIC, 609}, {AJ_SOBOL, 7},  {AJ_SOBOL, 1031}};
    static aj_result *wanted[AJ_COUNT(runs)]; /* the oracle is slow, so these serve every backend */
    for (size_t i = 0; i < AJ_COUNT(runs); i++) {
        if (!wanted[i])
            wanted[i] = run(oracle, runs[i].sampler, runs[i].paths, 1);
        aj_result *got = run(kernel, runs[i].sampler, runs[i].paths, 1);
        aj_result *threaded = run(kernel, runs[i].sampler, runs[i].paths, 3);
        check_agree(tape, got, wanted[i], false);
        check_agree(tape, threaded, got, true);
        assert_exactly(aj_result_value(got, "constant").value, 0.1 * 3);
        aj_result_free(got);
        aj_result_free(threaded);
    }
    aj_kernel_free(kernel);
    aj_kernel_free(oracle);
    aj_tape_free(tape);
}

/* A native op of two results: x y, and x + 2 y. */
static void pair(const double *arguments, size_t count, double *results, void *data) {
    (void)count, (void)data;
    results[0] = arguments[0] * arguments[1], results[1] = arguments[0] + 2 * arguments[1];
}

static void pair_rule(aj_call *call) {
    aj_value partials[] = {call->arguments[1].value, call->arguments[0].value, aj_number(1),
                           aj_number(2)};
    aj_return(call, aj_array(partials, AJ_COUNT(partials)));
}

#define PAIR_BODY "{ results[0] = x[0] * x[1]; results[1] = x[0] + x[1] + x[1]; }"

static void native_ops(void **state) {
    const aj_backend *backend = backend_under_test(state);
    aj_op op = aj_op_defaults();
    op.name = "pair", op.native = pair, op.rule = pair_rule, op.result_length = 2;
    op.parameters = (aj_parameter[]){{.name = "x"}, {.name = "y"}}, op.parameter_count = 2;
    op.cuda = "void op_pair(real x[2], real results[2]) " PAIR_BODY;
    op.glsl = "void op_pair(real x[2], out real results[2]) " PAIR_BODY;
    aj_ops *ops = aj_ops_new();
    aj_error error = {0};
    assert_succeeds(aj_ops_add(ops, &op, &error), error);

    aj_tape *tape = aj_tape_new(ops), *plain = aj_tape_new(NULL);
    aj_value x = aj_input(tape, "x", 0.7), z = aj_exp(aj_normal(tape));
    aj_operand both = aj_apply_named(tape, "pair", (aj_operand[]){aj_scalar(z), aj_scalar(x)}, 2);
    assert_succeeds(aj_tape_ok(tape, &error), error);
    aj_output(tape, "ratio", aj_div(both.items[0], both.items[1]));
    aj_operand_free(both);
    x = aj_input(plain, "x", 0.7), z = aj_exp(aj_normal(plain));
    aj_output(plain, "ratio", aj_div(aj_mul(z, x), aj_add(z, aj_mul(2, x))));

    aj_kernel *kernel = compile(backend, tape, AJ_CHEAPER_MODE);
    aj_kernel *oracle = compile(aj_backend_at(0), plain, AJ_CHEAPER_MODE);
    aj_result *got = run(kernel, AJ_PHILOX, 1001, 2), *wanted = run(oracle, AJ_PHILOX, 1001, 1);
    check_agree(tape, got, wanted, false);
    aj_result_free(got), aj_result_free(wanted);
    aj_kernel_free(kernel), aj_kernel_free(oracle);
    aj_tape_free(tape), aj_tape_free(plain);
    aj_ops_free(ops);
}

static void own_draws_in_and_samples_out(void **state) {
    enum { PATHS = 333 };
    const aj_backend *backend = backend_under_test(state);
    static double draws[PATHS][2], samples[PATHS];
    double mean = 0, slope = 0;
    for (size_t p = 0; p < PATHS; p++) {
        draws[p][0] = sin((double)p), draws[p][1] = (double)p / PATHS;
        mean += (3 * draws[p][0] + draws[p][1]) / PATHS;
        slope += draws[p][0] / PATHS;
    }
    aj_tape *tape = aj_tape_new(NULL);
    aj_value scaled = aj_mul(aj_input(tape, "a", 3), aj_normal(tape));
    aj_output(tape, "y", aj_add(scaled, aj_uniform(tape)));
    aj_kernel *kernel = compile(backend, tape, AJ_REVERSE);
    aj_run_options options = aj_run_defaults();
    options.draws = draws[0], options.draw_rows = PATHS, options.draw_columns = 2;
    aj_error error = {0};
    aj_result *result = aj_run(kernel, &options, &error);
    assert_succeeds(result && aj_run_samples(kernel, &options, samples, &error), error);
    assert_close(aj_result_value(result, "y").value, mean, 0, 1e-14);
    assert_close(aj_result_greek(result, "y", "a").value, slope, 0, 1e-14);
    for (size_t p = 0; p < PATHS; p++)
        assert_close(samples[p], 3 * draws[p][0] + draws[p][1], 0, 1e-15);
    aj_result_free(result);
    aj_kernel_free(kernel);
    aj_tape_free(tape);
}

static const struct CMUnitTest suite[] = {
    cmocka_unit_test(instructions_on_ties_zeros_infinities_and_nan),
    cmocka_unit_test(greeks_at_ties_and_past_dead_branches),
    cmocka_unit_test(ties_of_products_are_not_fused_away),
    cmocka_unit_test(a_huge_divisor_keeps_its_greek),
    cmocka_unit_test(many_outputs_on_ragged_path_counts),
    cmocka_unit_test(native_ops),
    cmocka_unit_test(own_draws_in_and_samples_out),
};

static int run_suite(const aj_backend *backend, const aj_isa *isa) {
    subject subjects[AJ_COUNT(suite)];
    struct CMUnitTest tests[AJ_COUNT(suite)];
    for (size_t i = 0; i < AJ_COUNT(suite); i++) {
        subjects[i] = (subject){.backend = backend, .isa = isa};
        aj_format(subjects[i].test_name, sizeof subjects[i].test_name, "%s%s%s: %s", backend->name,
                  isa ? " on " : "", isa ? isa->name : "", suite[i].name);
        tests[i] = (struct CMUnitTest){subjects[i].test_name, suite[i].test_func,
                                       .initial_state = &subjects[i]};
    }
    return cmocka_run_group_tests_name(backend->name, tests, NULL, NULL);
}

/* An argument names the one backend to test. */
int main(int argc, char **argv) {
    int failures = 0;
    const aj_backend *backend;
    for (size_t b = 0; (backend = aj_backend_at(b)); b++) {
        if (backend->is_oracle || (argc > 1 && strcmp(argv[1], backend->name) != 0))
            continue;
        if (backend->is_gpu)
            failures += run_suite(backend, NULL);
        for (size_t i = 0; !backend->is_gpu && aj_isa_at(i); i++)
            failures += run_suite(backend, aj_isa_at(i));
    }
    aj_release_devices(); /* or the driver's own memory looks leaked */
    return failures != 0;
}
