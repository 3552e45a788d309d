/* Every backend in the table against the oracle, on random tapes in both modes. To try more of
 * them, set ADJOIN_RANDOM_TAPES to a count. */
#include "backends/backend.h"
#include "tests/support/random_tape.h"

static const double ROUNDING = 1e-15; /* for figures that cancel to nothing */

/* Arcs take most of a compiler's time, so backends.arcs tries them on the backends that have one.
 */
static void compare(const aj_backend *backend, aj_tape *tape, aj_mode mode, bool no_hoist) {
    aj_compile_options options = aj_compile_defaults();
    options.jumps =
        backend->has_fp32 && !getenv("ADJOIN_RANDOM_TAPES") ? AJ_JUMPS_OFF : AJ_JUMPS_AUTO;
    options.backend = "scalar";
    aj_result *want = run_tape(tape, &options, 37);
    options.backend = backend->name;
    options.mode = mode;
    options.no_hoist = no_hoist;
    aj_result *got = run_tape(tape, &options, 37);
    assert_same_figures(got, want, ROUNDING);
    aj_result_free(got);
    aj_result_free(want);
    aj_tape_free(tape);
}

/* Compiling takes most of the time, so backends that compile get fewer. */
static size_t tape_count(const aj_backend *backend) {
    const char *asked = getenv("ADJOIN_RANDOM_TAPES");
    return asked ? strtoul(asked, NULL, 10) : backend->is_gpu ? 2 : backend->has_fp32 ? 6 : 60;
}

/* A book is several payoffs to one compile. lavapipe's time is quadratic in a kernel's size. */
static void compare_books(const aj_backend *backend) {
    bool is_slow = strcmp(backend->name, "vulkan") == 0;
    size_t books = is_slow ? 2 : 4, payoffs = is_slow ? 2 : 9;
    for (size_t b = 0; b < books; b++)
        compare(backend, random_book(100 + b, payoffs), b == 1 ? AJ_TANGENT : AJ_REVERSE, b == 2);
}

static void agrees_with_the_oracle(void **state) {
    const aj_backend *backend = *state;
    if (!backend->probe(0).available)
        skip();
    for (size_t seed = 0; seed < tape_count(backend); seed++)
        compare(backend, random_tape(seed), seed % 2 ? AJ_TANGENT : AJ_REVERSE, seed % 5 == 4);
    compare_books(backend);
    if (!backend->is_gpu)
        compare(backend, tangled_tape(1, 5000), AJ_REVERSE, false);
}

/* An argument names the one backend to test. */
int main(int argc, char **argv) {
    int failures = 0;
    for (size_t i = 1; aj_backend_at(i); i++) {
        if (argc > 1 && strcmp(argv[1], aj_backend_name(i)) != 0)
            continue;
        const struct CMUnitTest tests[] = {{.name = aj_backend_name(i),
                                            .test_func = agrees_with_the_oracle,
                                            .initial_state = (void *)aj_backend_at(i)}};
        failures += cmocka_run_group_tests(tests, NULL, NULL);
    }
    return failures != 0;
}
