/* Running out of memory or threads, and running for a long time. Under ASan a leak on any of these
 * paths fails the test too. */
#include "risk/run/kernel.h"
#include "tests/support/random_tape.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <unistd.h>

static _Thread_local long allocations_left = -1; /* before the one that fails; negative is never */
static int threads_left = -1;

static bool fails(void) { return allocations_left >= 0 && allocations_left-- == 0; }

#define WRAP(type, name, parameters, arguments, refused, failure)                                  \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters { return (refused) ? (failure) : __real_##name arguments; }

/* clang-format off */
WRAP(void *, malloc, (size_t size), (size), fails(), NULL)
WRAP(void *, calloc, (size_t count, size_t size), (count, size), fails(), NULL)
WRAP(void *, realloc, (void *old, size_t size), (old, size), fails(), NULL)
WRAP(char *, strdup, (const char *text), (text), fails(), NULL)
WRAP(void *, aligned_alloc, (size_t unit, size_t size), (unit, size), fails(), NULL)
WRAP(int, posix_memalign, (void **at, size_t unit, size_t size), (at, unit, size), fails(), ENOMEM)
WRAP(int, pthread_create, (pthread_t *id, const pthread_attr_t *how, void *(*run)(void *), void *on),
     (id, how, run, on), threads_left >= 0 && threads_left-- == 0, EAGAIN)
/* clang-format on */

static const char SCRIPT[] = "op cube(x) = x * x * x\n"
                             "derivative cube(x) = 3 * x * x\n"
                             "input vol = [0.2, 0.3]\n"
                             "const steps = 12\n"
                             "require vol[0] < 5, \"a fraction\"\n"
                             "x = 0\n"
                             "spare = 1\n"
                             "for i in 0..steps { x = x + vol[i % 2] * normal() }\n"
                             "output y = [cube(relu(x)), where(x > vol[0], 1, 0)]\n";

/* From text to a Greek; NaN on failure. Arcs take ten times as long, and have their own task. */
static double price(const char *backend, aj_sampler sampler, aj_error *error) {
    aj_compile_options compile = aj_compile_defaults();
    compile.backend = backend;
    compile.jumps = AJ_JUMPS_OFF;
    aj_run_options run = aj_run_defaults();
    run.paths = 3;
    run.sampler = sampler;
    aj_tape *tape =
        aj_script_record_text("trade.adj", SCRIPT, sizeof SCRIPT - 1, NULL, NULL, error);
    aj_kernel *kernel = tape ? aj_compile(tape, &compile, error) : NULL;
    aj_result *result = kernel ? aj_run(kernel, &run, error) : NULL;
    double greek = result ? aj_result_greek(result, "y[0]", "vol[1]").value : NAN;
    aj_result_free(result);
    aj_kernel_free(kernel);
    aj_tape_free(tape);
    return greek;
}

/* A check and its page. */
static double check(const char *backend, aj_sampler sampler, aj_error *error) {
    aj_compile_options compile = aj_compile_defaults();
    compile.backend = backend;
    compile.jumps = AJ_JUMPS_OFF;
    compile.greeks = (const char *[]){"vol[1]"};
    compile.greek_count = 1;
    aj_run_options run = aj_run_defaults();
    run.sampler = sampler;
    run.threads = 1;
    aj_check_options options = {sizeof options, &compile, &run, .paths = 3};
    aj_tape *tape =
        aj_script_record_text("trade.adj", SCRIPT, sizeof SCRIPT - 1, NULL, NULL, error);
    aj_check *report = tape ? aj_check_run(tape, &options, error) : NULL;
    char *page = report ? aj_check_html(report, "trade", error) : NULL;
    double passed = page ? (double)aj_check_about(report)->passed : NAN;
    aj_string_free(page);
    aj_check_free(report);
    aj_tape_free(tape);
    return passed;
}

/* A check of some outputs' gammas, where one Greek is only rounding. */
static double check_gammas(const char *backend, aj_sampler sampler, aj_error *error) {
    static const char script[] =
        "input x = 1\noutput y = [x^3, 0.1 * x + 0.2 * x - 0.3 * x]\noutput z = x\n";
    (void)sampler;
    aj_compile_options compile = aj_compile_defaults();
    compile.backend = backend;
    compile.greeks_of = (const char *[]){"y"};
    compile.greeks_of_count = 1;
    aj_check_options options = {sizeof options, &compile, NULL, 1, (const char *[]){"x"}, 1};
    aj_tape *tape = aj_script_record_text("t.adj", script, sizeof script - 1, NULL, NULL, error);
    aj_check *report = tape ? aj_check_run(tape, &options, error) : NULL;
    double found = report ? (double)aj_check_about(report)->passed_gammas +
                                aj_check_greek(report, 1)->is_roundoff
                          : NAN;
    aj_check_free(report);
    aj_tape_free(tape);
    return found;
}

/* Two tapes with a jump and a kink between them, and the page. */
static double explain(const char *backend, aj_sampler sampler, aj_error *error) {
    static const char *const scripts[] = {
        "input x = [0, 0]\ninput old = 1\noutput y = old + x[0]\n",
        "input x = [1, 1]\noutput y = where(x[0] > 0.7, 1, 0) + abs(x[1] - 0.3)\n"
        "output z = normal()\n"};
    aj_compile_options compile = aj_compile_defaults();
    compile.backend = backend;
    aj_run_options run = aj_run_defaults();
    run.paths = 2;
    run.sampler = sampler;
    run.threads = 1;
    aj_tape *tapes[2] = {0};
    for (size_t i = 0; i < 2 && (i == 0 || tapes[0]); i++)
        tapes[i] = aj_script_record_text("t", scripts[i], strlen(scripts[i]), NULL, NULL, error);
    aj_explain_options options = {sizeof options, &compile, .run = &run};
    aj_explanation *explanation = tapes[1] ? aj_explain(tapes[0], tapes[1], &options, error) : NULL;
    char *page = explanation ? aj_explain_html(explanation, "t", error) : NULL;
    double part = page ? aj_explain_part(explanation, 0, 1)->estimate.value : NAN;
    aj_string_free(page);
    aj_explanation_free(explanation);
    aj_tape_free(tapes[0]);
    aj_tape_free(tapes[1]);
    return part;
}

/* A grid with gammas by both methods, and its page. */
static double ladder(const char *backend, aj_sampler sampler, aj_error *error) {
    static const char script[] = "input x = 1\nz = x * normal()\noutput y = [abs(z - 1), z^2]\n";
    aj_compile_options compile = aj_compile_defaults();
    compile.backend = backend;
    aj_run_options run = aj_run_defaults();
    run.paths = 3;
    run.sampler = sampler;
    run.threads = 1;
    aj_grid_axis grid[] = {{{"x", 1, 1, 1}, AJ_MOVE_TO}, {{"x", 1, 2, 2}, AJ_MOVE_TIMES}};
    aj_risk_options options = {sizeof options, &run,           (const char *[]){"x"}, 1,
                               .grid = grid,   .grid_count = 2};
    aj_tape *tape = aj_script_record_text("t.adj", script, sizeof script - 1, NULL, NULL, error);
    aj_kernel *kernel = tape ? aj_compile(tape, &compile, error) : NULL;
    aj_risk *risk = kernel ? aj_risk_run(kernel, &options, error) : NULL;
    char *page = risk ? aj_risk_html(risk, "t", error) : NULL;
    double gammas =
        page ? aj_risk_gamma(risk, 1, 0, 0, 0).value + aj_risk_gamma(risk, 1, 1, 0, 0).value : NAN;
    aj_string_free(page);
    aj_risk_free(risk);
    aj_kernel_free(kernel);
    aj_tape_free(tape);
    return gammas;
}

/* Jumps that share an arc, have their own, and are missed; on so few paths that all runs warn. */
static double jump(const char *backend, aj_sampler sampler, aj_error *error) {
    static const char script[] = "input k = 0.1\nz = normal() - k\nw = normal() - k\n"
                                 "near = where(z > 0, 1, 0) + where(uniform() < k, z, 0)\n"
                                 "output y = [near, near + where(w > 0, k, 0), w / abs(w)]\n";
    aj_compile_options compile = aj_compile_defaults();
    compile.backend = backend;
    aj_run_options run = aj_run_defaults();
    run.paths = 16;
    run.sampler = sampler;
    run.threads = 1;
    aj_risk_options options = {sizeof options, &run, .ladder = &(aj_ladder){"k", 0.2, 0.3, 2}};
    aj_tape *tape = aj_script_record_text("t.adj", script, sizeof script - 1, NULL, NULL, error);
    aj_kernel *kernel = tape ? aj_compile(tape, &compile, error) : NULL;
    aj_risk *risk = kernel ? aj_risk_run(kernel, &options, error) : NULL;
    double delta = aj_result_greek(risk ? aj_risk_result(risk, 1) : NULL, "y[1]", "k").value;
    if (risk)
        assert_that(aj_kernel_about(kernel)->warning_count == 1 && aj_risk_warning(risk, 1));
    aj_risk_free(risk);
    aj_kernel_free(kernel);
    aj_tape_free(tape);
    return delta;
}

static const char STAGED[] = "input k = 1\nz = k * normal()\nprint(expected(z))\n"
                             "output y = quantile(z, 0.5) + regress_on(z, [1]) + "
                             "control(z, z^2, expected(z)^2)\n";

/* Each kind of stage, its sweep and its replicates, and a printed path. */
static double stages(const char *backend, aj_sampler sampler, aj_error *error) {
    aj_compile_options compile = aj_compile_defaults();
    compile.backend = backend;
    aj_run_options run = aj_run_defaults();
    run.paths = 2;
    run.training_paths = 40;
    run.sampler = sampler;
    run.threads = 1;
    aj_tape *tape = aj_script_record_text("t.adj", STAGED, sizeof STAGED - 1, NULL, NULL, error);
    char *printed = tape ? aj_print_path(tape, &run, 0, error) : NULL;
    aj_kernel *kernel = printed ? aj_compile(tape, &compile, error) : NULL;
    aj_result *result = kernel ? aj_run(kernel, &run, error) : NULL;
    aj_estimate greek = aj_result_greek(result, "y", "k");
    aj_result_free(result);
    aj_kernel_free(kernel);
    aj_string_free(printed);
    aj_tape_free(tape);
    return greek.value + greek.error;
}

static const char SOLVED[] = "input a = 2\nsolve x = 0.8 { solve u = 1 { match log(u) == log(x) }\n"
                             "match [u, u^2] == [a, 0.5] }\noutput y = x\n";

static aj_tape *saved_and_loaded(const char *script, const char *name, aj_error *error) {
    size_t length = 0;
    aj_tape *tape = aj_script_record_text("t.adj", script, strlen(script), NULL, NULL, error);
    char *bytes = tape ? aj_tape_save_bytes(tape, &length, error) : NULL;
    aj_tape *loaded = bytes ? aj_tape_load_bytes(name, bytes, length, NULL, error) : NULL;
    aj_string_free(bytes);
    aj_tape_free(tape);
    return loaded;
}

/* A root in a fit, through a saved tape. */
static double solve(const char *backend, aj_sampler sampler, aj_error *error) {
    (void)sampler;
    aj_compile_options compile = aj_compile_defaults();
    compile.backend = backend;
    aj_tape *loaded = saved_and_loaded(SOLVED, NULL, error);
    aj_kernel *kernel = loaded ? aj_compile(loaded, &compile, error) : NULL;
    aj_result *result = kernel ? aj_run(kernel, NULL, error) : NULL;
    double greek = aj_result_greek(result, "y", "a").value;
    aj_result_free(result);
    aj_kernel_free(kernel);
    aj_tape_free(loaded);
    return greek;
}

/* Hands each member the same part, which suits a team of one. */
static bool exchange_with_self(aj_part mine, aj_part *all, void *data, aj_error *error) {
    (void)data, (void)error;
    *all = mine;
    return true;
}

/* Through a saved tape, and then through a part. */
static double ship(const char *backend, aj_sampler sampler, aj_error *error) {
    aj_compile_options compile = aj_compile_defaults();
    compile.backend = backend;
    aj_run_options run = aj_run_defaults();
    run.paths = 3;
    run.sampler = sampler;
    run.team = &(aj_team){sizeof(aj_team), .members = 1, .exchange = exchange_with_self};
    aj_tape *loaded = saved_and_loaded(SCRIPT, "t.tape", error);
    aj_kernel *kernel = loaded ? aj_compile(loaded, &compile, error) : NULL;
    aj_result *result = kernel ? aj_run(kernel, &run, error) : NULL;
    double greek = result ? aj_result_greek(result, "y[0]", "vol[1]").value : NAN;
    aj_result_free(result);
    aj_kernel_free(kernel);
    aj_tape_free(loaded);
    return greek;
}

/* Labelled arrays, loaded and listed beside one that only its names imply. */
static double list_arrays(const char *backend, aj_sampler sampler, aj_error *error) {
    (void)backend, (void)sampler;
    aj_tape *tape = aj_tape_load(SOURCE_DIR "/tests/engine/version2.tape", NULL, error);
    aj_input(tape, "w[0]", 1);
    aj_arrays *arrays = tape ? aj_tape_arrays(tape, AJ_INPUT_ARRAYS, error) : NULL;
    double element = arrays ? (double)aj_arrays_at(arrays, 3)->elements[0] : NAN;
    aj_arrays_free(arrays);
    aj_tape_free(tape);
    return element;
}

/* Conditions on paths, whose recording keeps state of its own. */
static double branch(const char *backend, aj_sampler sampler, aj_error *error) {
    (void)backend, (void)sampler;
    aj_tape *tape =
        aj_script_record(SOURCE_DIR "/tests/fuzz/inputs/script/branches.adj", NULL, NULL, error);
    double nodes = tape ? (double)aj_tape_nodes(tape) : NAN;
    aj_tape_free(tape);
    return nodes;
}

/* Dates, labels and tables, and what a path prints. */
static double terms(const char *backend, aj_sampler sampler, aj_error *error) {
    (void)backend, (void)sampler;
    aj_tape *tape =
        aj_script_record(SOURCE_DIR "/tests/fuzz/inputs/script/terms.adj", NULL, NULL, error);
    char *printed = tape ? aj_print_path(tape, NULL, 0, error) : NULL;
    double size = printed ? (double)(aj_tape_nodes(tape) + strlen(printed)) : NAN;
    aj_string_free(printed);
    aj_tape_free(tape);
    return size;
}

/* A domain and a requirement that both depend on a draw. */
static double watch(const char *backend, aj_sampler sampler, aj_error *error) {
    static const char script[] = "z = normal()\nrequire z > 99\noutput y = black(z + 99, 1, 1, 1)";
    aj_compile_options compile = aj_compile_defaults();
    compile.backend = backend;
    aj_run_options run = aj_run_defaults();
    run.paths = 16;
    run.sampler = sampler;
    run.threads = 1;
    aj_tape *tape = aj_script_record_text("t.adj", script, sizeof script - 1, NULL, NULL, error);
    aj_kernel *kernel = tape ? aj_compile(tape, &compile, error) : NULL;
    aj_result *result = kernel ? aj_run(kernel, &run, error) : NULL;
    double value = aj_result_value(result, "y").value;
    if (result)
        assert_string_equal(aj_result_warning(result, 0)->kind, "requirement");
    aj_result_free(result);
    aj_kernel_free(kernel);
    aj_tape_free(tape);
    return value;
}

/* A file of draws, to a target that they miss and past a jump, and then each path's output. */
static double own_paths(const char *backend, aj_sampler sampler, aj_error *error) {
    static const char script[] = "input k = 0.1\noutput y = where(normal() > k, uniform(), 0)";
    (void)sampler;
    aj_compile_options compile = aj_compile_defaults();
    compile.backend = backend;
    aj_draws *draws = aj_draws_read(SOURCE_DIR "/tests/faults/draws.csv", error);
    aj_tape *tape =
        draws ? aj_script_record_text("t.adj", script, sizeof script - 1, NULL, NULL, error) : NULL;
    aj_kernel *kernel = tape ? aj_compile(tape, &compile, error) : NULL;
    aj_run_options run = aj_run_defaults();
    run.draws = draws ? draws->values : NULL, run.draw_rows = 3, run.draw_columns = 2;
    run.target_error = 1e-3;
    aj_result *result = kernel ? aj_run(kernel, &run, error) : NULL;
    run.target_error = 0;
    double samples[3];
    bool ok = result && aj_run_samples(kernel, &run, samples, error);
    double found = ok ? samples[2] + (double)aj_result_about(result)->warning_count : NAN;
    aj_result_free(result);
    aj_kernel_free(kernel);
    aj_tape_free(tape);
    aj_draws_free(draws);
    return found;
}

/* Files that are read with a warning, and an array that is updated through an op. */
static double read_files(const char *backend, aj_sampler sampler, aj_error *error) {
    (void)backend, (void)sampler;
    static const char quotes[] = "# in bp\nname;value\nx;1.250\nn;0,5\n";
    static const char scenarios[] = "name;x;notes\nup;1.250;5\ndown;0,5\n";
    static const char script[] =
        "op put(a, x) {\na[20] = x\nreturn a\n}\ninput x = 1\nconst n = 1\n"
        "output y = sum(put(fill(40, n), x))\n";
    aj_market *market = aj_market_new();
    aj_tape *tape = aj_market_read_text(market, "m", quotes, sizeof quotes - 1, error)
                        ? aj_script_record_text("y", script, sizeof script - 1, NULL, market, error)
                        : NULL;
    aj_bindings *rows =
        tape ? aj_bindings_read_text("s", scenarios, sizeof scenarios - 1, tape, false, error)
             : NULL;
    double value = rows && aj_bindings_warning(rows, 0) ? aj_bindings_row(rows, 0)->value : NAN;
    aj_bindings_free(rows);
    aj_tape_free(tape);
    aj_market_free(market);
    return value;
}

static bool fill_with_labels(aj_market *market, aj_error *error) {
    static const char quotes[] = "{\"s\": {\"A\": 1, \"B\": \"2\"}, \"c\": {\"2Y\": 3, \"6M\": 4}}";
    static const char closes[] = "Date,A,B\n2024-01-03,1,\n2024-01-02,5,6\n";
    static const char vols[] = "name,2Y,12M\nA,7,8\n";
    return aj_market_read_text(market, "m", quotes, sizeof quotes - 1, error) &&
           aj_market_read_table_text(market, "h", "h", closes, sizeof closes - 1, NULL, error) &&
           aj_market_read_table_text(market, "v", "v", vols, sizeof vols - 1, NULL, error) &&
           aj_market_set(market, "h[2024-01-04]={A: 9}", error) &&
           aj_market_set(market, "s[B]*=2", error);
}

/* Labels, tables and shifts, on a script and then on its tape. */
static double read_tables(const char *backend, aj_sampler sampler, aj_error *error) {
    (void)backend, (void)sampler;
    static const char script[] = "input s\ninput v = {A: {1Y: 0, 2Y: 0}}\nconst c = {1Y: 0}\n"
                                 "const h\noutput y = sum(s)\n";
    static const char scenarios[] = "s*,v[A][12M]\n2,3\n";
    aj_market *market = aj_market_new(), *shift = aj_market_new();
    aj_tape *tape = fill_with_labels(market, error) && aj_market_set(shift, "v[A]+=1", error)
                        ? aj_script_record_text("y", script, sizeof script - 1, NULL, market, error)
                        : NULL;
    aj_bindings *row = tape ? aj_market_resolve(shift, tape, error) : NULL;
    aj_bindings *rows =
        row ? aj_bindings_read_text("s", scenarios, sizeof scenarios - 1, tape, false, error)
            : NULL;
    double value = rows ? aj_bindings_row(rows, 0)[1].value + aj_bindings_row(row, 0)->value : NAN;
    aj_bindings_free(rows);
    aj_bindings_free(row);
    aj_tape_free(tape);
    aj_market_free(shift);
    aj_market_free(market);
    return value;
}

/* The ops that take scratch space by the size of their arrays. */
static double record_models(const char *backend, aj_sampler sampler, aj_error *error) {
    (void)backend, (void)sampler;
    static const char script[] =
        "input v = 0.2\nspots = [90, 100, 110]\n"
        "output a = dupire(100, [100], spots, [1], [v, v, v], spots, [0.5])\n"
        "output b = spline(normal(), [0, 1, 2], [v, 1, 0]) + heston_call(1, 1, 1, v, 1, v, v, 0)\n"
        "output c = hull_white_bond_put(1, [1, 2], [-1, 1], 0, [1, 2], [v, v] / 20, [1], [v])\n";
    aj_tape *tape = aj_script_record_text("t.adj", script, sizeof script - 1, NULL, NULL, error);
    double outputs = tape ? (double)aj_tape_outputs(tape) : NAN;
    aj_tape_free(tape);
    return outputs;
}

/* A kernel with checkpoints and collected derivatives, by a backend with low limits for both. */
static double plan_wide(const char *backend, aj_sampler sampler, aj_error *error) {
    (void)sampler;
    static const char script[] = "input v = [1, 2]\nx = normal()\n"
                                 "for i in 0..3000 { x = sin(v[i % 2] * x) }\noutput y = x\n";
    aj_backend eager = *aj_backend_named(backend, NULL);
    eager.target.most_kept = eager.target.most_columns = 1;
    aj_compile_options compile = aj_compile_defaults();
    compile.mode = AJ_REVERSE;
    aj_tape *tape = aj_script_record_text("t.adj", script, sizeof script - 1, NULL, NULL, error);
    aj_kernel *kernel = tape ? aj_compile_on(&eager, tape, &compile, error) : NULL;
    double nodes = kernel ? (double)kernel->build.program->nodes.count : NAN;
    aj_kernel_free(kernel);
    aj_tape_free(tape);
    return nodes;
}

/* With no queue left from the run before. */
static double price_afresh(const char *backend, aj_sampler sampler, aj_error *error) {
    double greek = price(backend, sampler, error);
    aj_release_devices();
    return greek;
}

/* Some allocations, such as the cache's, are optional: then the result must be the usual one.
 * Past the first `each_of`, only a sample fail. */
static void fail_allocations(double (*task)(const char *, aj_sampler, aj_error *),
                             const char *backend, aj_sampler sampler, long each_of) {
    aj_error error;
    double usual = task(backend, sampler, &error);
    assert_succeeds(!isnan(usual), error);
    long refusals = 0;
    for (long n = 0, unused = -1; unused < 0; n += n < each_of ? 1 : 97) {
        error = (aj_error){AJ_OK, ""};
        allocations_left = n;
        double got = task(backend, sampler, &error);
        unused = allocations_left;
        allocations_left = -1;
        if (isnan(got) ? error.status != AJ_NO_MEMORY : got != usual)
            fail_here("%s, allocation %ld: got %g and \"%s\"", backend, n, got, error.message);
        refusals += isnan(got) != 0;
    }
    assert_true(refusals > 50);
}

static void fail_each_allocation(double (*task)(const char *, aj_sampler, aj_error *),
                                 const char *backend, aj_sampler sampler) {
    fail_allocations(task, backend, sampler, LONG_MAX);
}

/* The run and its first few replicates take 2,000. The other replicates repeat those. */
TEST(any_allocation_may_fail_in_the_stages) {
    fail_allocations(stages, "bytecode", AJ_PHILOX, 2000);
}

TEST(any_allocation_may_fail_on_the_way_to_a_price) {
    for (size_t b = 0; aj_backend_at(b); b++) {
        const aj_backend *backend = aj_backend_at(b);
        if (!backend->is_gpu && backend->probe(0).available)
            fail_each_allocation(price, backend->name, b % 2 ? AJ_SOBOL : AJ_ANTITHETIC);
    }
}

TEST(any_allocation_may_fail_in_a_check_or_a_ladder) {
    fail_each_allocation(check, "batched", AJ_PHILOX);
    fail_each_allocation(check_gammas, "scalar", AJ_PHILOX);
    fail_each_allocation(ladder, "batched", AJ_PHILOX);
}

TEST(any_allocation_may_fail_in_a_solve) { fail_each_allocation(solve, "bytecode", AJ_PHILOX); }

TEST(any_allocation_may_fail_in_a_model_or_a_wide_kernel) {
    fail_each_allocation(record_models, "", AJ_PHILOX);
    fail_each_allocation(plan_wide, "bytecode", AJ_PHILOX);
}

TEST(any_allocation_may_fail_on_a_gpu) {
    if (!aj_backend_probe("cuda", 0).available)
        skip();
    fail_each_allocation(price_afresh, "cuda", AJ_SOBOL);
}

TEST(any_allocation_may_fail_in_an_explain) { fail_each_allocation(explain, "scalar", AJ_PHILOX); }

TEST(any_allocation_may_fail_in_the_jump_pass) {
    fail_each_allocation(jump, "bytecode", AJ_PHILOX);
}

TEST(any_allocation_may_fail_with_own_draws) {
    fail_each_allocation(own_paths, "bytecode", AJ_PHILOX);
}

TEST(any_allocation_may_fail_in_a_saved_tape_or_a_part) {
    fail_each_allocation(ship, "scalar", AJ_PHILOX);
    fail_each_allocation(list_arrays, "scalar", AJ_SOBOL);
}

TEST(any_allocation_may_fail_under_a_condition) {
    fail_each_allocation(branch, "", AJ_PHILOX);
    fail_each_allocation(terms, "", AJ_PHILOX);
    fail_each_allocation(watch, "bytecode", AJ_PHILOX);
}

TEST(any_allocation_may_fail_in_reading_files) {
    fail_each_allocation(read_files, "", AJ_PHILOX);
    fail_each_allocation(read_tables, "", AJ_PHILOX);
}

TEST(a_run_goes_on_with_the_threads_that_start) {
    aj_tape *tape = random_tape(1);
    aj_error error;
    aj_kernel *kernel = aj_compile(tape, NULL, &error);
    aj_run_options options = aj_run_defaults();
    options.paths = 500;
    options.threads = 4;
    aj_result *all = aj_run(kernel, &options, &error);
    assert_succeeds(all, error);
    for (int started = 0; started < 3; started++) {
        threads_left = started;
        aj_result *some = aj_run(kernel, &options, &error);
        assert_succeeds(some, error);
        assert_int_equal(aj_result_about(some)->threads, 1 + started);
        assert_exactly(aj_result_value_at(some, 0).value, aj_result_value_at(all, 0).value);
        aj_result_free(some);
    }
    aj_result_free(all);
    aj_kernel_free(kernel);
    aj_tape_free(tape);
}

/* The address space in kilobytes, which also counts kernels that stay loaded. */
static double mapped_kilobytes(int *lowest_free_descriptor) {
    char text[128] = "";
    int file = open("/proc/self/statm", O_RDONLY);
    assert_that(file >= 0 && read(file, text, sizeof text - 1) > 0);
    close(file);
    *lowest_free_descriptor = file;
    return strtod(text, NULL) * getpagesize() / 1024;
}

TEST(ten_thousand_compiles_leave_nothing) {
    aj_tape *tape = aj_tape_new(NULL);
    aj_value vol = aj_input(tape, "vol", 0.2);
    aj_output(tape, "y", aj_exp(aj_mul(vol, aj_normal(tape))));
    aj_compile_options options = aj_compile_defaults();
    bool has_simd = aj_backend_probe("simd", 0).available;
    double before = 0;
    int descriptor_before = 0, descriptor;
    for (int cycle = -100; cycle < 10000; cycle++) {
        if (cycle == 0)
            before = mapped_kilobytes(&descriptor_before);
        options.backend = has_simd && cycle % 10 == 0 ? "simd" : cycle % 2 ? "bytecode" : "batched";
        aj_result_free(run_tape(tape, &options, 1));
    }
    double growth = mapped_kilobytes(&descriptor) - before;
    assert_int_equal(descriptor, descriptor_before);
#ifdef __SANITIZE_ADDRESS__
    (void)growth; /* ASan holds freed memory back, and finds leaks itself */
#else
    assert_true(growth < 300);
#endif
    aj_tape_free(tape);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_allocation_may_fail_on_the_way_to_a_price),
        cmocka_unit_test(any_allocation_may_fail_in_a_check_or_a_ladder),
        cmocka_unit_test(any_allocation_may_fail_in_an_explain),
        cmocka_unit_test(any_allocation_may_fail_in_a_solve),
        cmocka_unit_test(any_allocation_may_fail_in_a_model_or_a_wide_kernel),
        cmocka_unit_test(any_allocation_may_fail_on_a_gpu),
        cmocka_unit_test(any_allocation_may_fail_in_the_stages),
        cmocka_unit_test(any_allocation_may_fail_in_the_jump_pass),
        cmocka_unit_test(any_allocation_may_fail_with_own_draws),
        cmocka_unit_test(any_allocation_may_fail_in_a_saved_tape_or_a_part),
        cmocka_unit_test(any_allocation_may_fail_under_a_condition),
        cmocka_unit_test(any_allocation_may_fail_in_reading_files),
        cmocka_unit_test(a_run_goes_on_with_the_threads_that_start),
        cmocka_unit_test(ten_thousand_compiles_leave_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
