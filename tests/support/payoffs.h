/* Small payoffs with known answers, and recording them. */
#ifndef AJ_TESTS_SUPPORT_PAYOFFS_H
#define AJ_TESTS_SUPPORT_PAYOFFS_H

#include "tests/support/testing.h"

/* Defines `s`, a Black-Scholes spot at expiry without rates, on line 4. */
#define SPOT_AT_EXPIRY                                                                             \
    "input spot = 100\ninput vol = 0.2\nconst time = 1\n"                                          \
    "s = spot * exp(vol * sqrt(time) * normal() - vol^2 * time / 2)\n"
#define CALL SPOT_AT_EXPIRY "output y = max(s - 100, 0)\n"

static inline aj_tape *tape_of(const char *script) {
    aj_error error;
    aj_tape *tape = aj_script_record_text("t.adj", script, strlen(script), NULL, NULL, &error);
    assert_succeeds(tape, error);
    return tape;
}

static inline aj_compile_options on_backend(const char *backend) {
    aj_compile_options options = aj_compile_defaults();
    options.backend = backend;
    return options;
}

typedef struct call_figures {
    double price, delta, gamma, vanna;
} call_figures;

/* The closed forms for CALL. */
static inline call_figures black_scholes(double spot, double vol) {
    double d1 = log(spot / 100) / vol + vol / 2, d2 = d1 - vol;
    double density = exp(-d1 * d1 / 2) / sqrt(2 * M_PI), delta = erfc(-d1 / M_SQRT2) / 2;
    return (call_figures){spot * delta - 50 * erfc(-d2 / M_SQRT2), delta, density / (spot * vol),
                          -density * d2 / vol};
}

#endif
