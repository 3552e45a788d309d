/* The fewest digits of a double, against printf and strtod. */
#include "base/text.h"
#include "tests/support/testing.h"

#include <stdio.h>

static void check(double number) {
    char want[32];
    for (int precision = 15; precision <= 17; precision++) {
        assert_true(snprintf(want, sizeof want, "%.*g", precision, number) > 0);
        if (strtod(want, NULL) == number)
            break;
    }
    assert_string_equal(aj_shortest(number).text, want);
}

static void check_around(double number) {
    check(nextafter(number, 0));
    check(-number);
    check(nextafter(number, INFINITY));
}

TEST(edges) {
    check_around(0);
    check(INFINITY);
    for (int power = -20; power < 60; power++) {
        check_around(ldexp(1, power));
        check_around(pow(10, power));
    }
}

/* With few bits there are exact ties, and a short decimal must come back as it was typed. */
TEST(seeded_numbers_of_every_size) {
    uint64_t bits = 1;
    for (int i = 0; i < 20000; i++) {
        bits = bits * 6364136223846793005U + 1442695040888963407U;
        check(ldexp((double)(bits >> 11), i % 70 - 70));
        check(ldexp((double)(bits >> (12 + i % 41)), -(i % 23)));
        check((double)(bits >> 40) / pow(10, i % 12));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(edges),
                                       cmocka_unit_test(seeded_numbers_of_every_size)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
