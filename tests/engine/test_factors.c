/* Finding the normals per step. */
#include "engine/random/factors.h"
#include "tests/support/scripts.h"

#define STEP(i, z) "s[" i "] = black_scholes_step(s[" i "], 0, 0.3, 0, 0.1, " z ")\n"
#define ASSETS(n, body)                                                                            \
    "const n = " #n "\ns = fill(n, 100)\n" body "\noutput y = sum(max(s - 100, 0))"
#define BY_TIME(before, z) "for t in 0..12 {\n" before "\nfor i in 0..n {\n" STEP("i", z) "}\n}"
#define CORRELATED "z = correlate(correlation_matrix(fill(n * (n - 1) / 2, 0.5)), normals(n))"
#define STOCHASTIC_VOL                                                                             \
    "v = fill(n, 0.04)\nfor t in 0..12 {\nfor i in 0..n {\nz = normal()\nr = sqrt(abs(v[i]))\n"    \
    "s[i] *= 1 + r * z\nv[i] += 0.1 * r * (0.6 * z + 0.8 * normal())\n}\n}"

TEST(each_shape_of_simulation_gives_its_step) {
    const struct {
        size_t factors;
        const char *script;
    } cases[] = {
        {1, "output y = uniform()"},
        {1, "output y = normal()"},
        {1, ASSETS(1, BY_TIME("", "normal()"))},
        {10, ASSETS(10, BY_TIME("", "normal()"))},
        {6, ASSETS(5, BY_TIME("m = normal()", "0.6 * m + 0.8 * normal()"))},
        {2, ASSETS(2, BY_TIME(CORRELATED, "z[i]"))},
        {3, ASSETS(3, BY_TIME(CORRELATED, "z[i]"))},
        {4, ASSETS(4, BY_TIME(CORRELATED, "z[i]"))},
        {20, ASSETS(20, BY_TIME(CORRELATED, "z[i]"))},
        {3, ASSETS(3, BY_TIME("", "normal() * uniform()"))},
        {2, ASSETS(1, STOCHASTIC_VOL)},
        {6, ASSETS(3, STOCHASTIC_VOL)},
        /* One asset after another, and a cliquet that looks back every third step. */
        {1, ASSETS(4, "for i in 0..n {\nfor t in 0..12 {\n" STEP("i", "normal()") "}\n}")},
        {1, "s = [1]\ny = 0\nfor m in 0..12 {\nlast = s[0]\nfor t in 0..3 {\n" STEP(
                "0", "normal()") "}\ny += max(s[0] / last - 1, 0)\n}\noutput y = y"},
    };
    for (size_t c = 0; c < AJ_COUNT(cases); c++) {
        aj_tape *tape = record_script(cases[c].script, NULL);
        size_t factors = aj_find_factors(tape);
        aj_tape_free(tape);
        if (factors != cases[c].factors)
            fail_here("%zu factors, not %zu, in\n%s", factors, cases[c].factors, cases[c].script);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_shape_of_simulation_gives_its_step)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
