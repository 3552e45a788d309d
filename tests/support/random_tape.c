#include "tests/support/random_tape.h"

#include "base/text.h"

enum { INPUTS = 12, STATES = 4, HISTORY = 4096, LONGEST_BODY = 10, KNOTS = 7 };
enum { LONGEST_LOOP = 40, LONGEST_SHORT_LOOP = 8, KINDS = 18 };

typedef struct maker {
    aj_tape *tape;
    uint64_t state;
    aj_value inputs[INPUTS], states[STATES], history[HISTORY];
    size_t written;
    aj_value knots[KNOTS];
    aj_value equals[2];       /* two inputs with one value */
    aj_value factor, product; /* of an earlier statement: the product is equals[0] * factor */
    aj_value old_zero;        /* a difference of equal products, from an earlier statement */
} maker;

static size_t below(uint64_t *state, size_t bound) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (*state >> 33) % bound;
}

static aj_value squash(aj_value x) { return aj_div(x, aj_add(1, aj_abs(x))); }

/* `choices` restarts on every step of a loop, so each step makes the same ones. */
static aj_value operand(maker *m, uint64_t *choices, size_t step) {
    size_t which = below(choices, 1000);
    switch (below(choices, 10)) {
    case 0: return aj_normal(m->tape);
    case 1: return aj_uniform(m->tape);
    case 2: return m->inputs[which % INPUTS];
    case 3: return aj_mul(m->inputs[(which + step) % INPUTS], m->inputs[0]);
    case 4: return aj_number(0.3 + 0.01 * (double)(which % 2 ? which % 50 : step % 50));
    case 5: return m->history[(m->written - 1 - which % 3 % m->written) % HISTORY];
    case 6: return m->history[(m->written - 1 - which % 60 % m->written) % HISTORY];
    case 7: return m->history[(which + step * step) % aj_smaller(m->written, HISTORY)];
    default: return m->states[which % STATES];
    }
}

/* Exactly 0, with a slope in both of the equal inputs, unless a product is left unrounded. */
static aj_value cancel(maker *m, size_t form, aj_value x) {
    aj_value first = m->equals[0], second = m->equals[1];
    switch (form) {
    case 0: return aj_sub(first, second);
    case 1: return aj_sub(aj_mul(second, m->factor), m->product); /* with a product from afar */
    case 2: return m->old_zero;
    case 3: return aj_mul(0.7, m->old_zero);
    default: break;
    }
    aj_value negative = aj_mul(aj_neg(first), x);
    return aj_add(negative, aj_mul(second, x));
}

/* Each of these has a value or a Greek that a rounding error in `zero` would move a long way. */
static aj_value decide_at_tie(maker *m, size_t form, aj_value zero, aj_value x) {
    switch (form) {
    case 0: return aj_select(zero, 1, x);
    case 1: return aj_add(x, aj_max(zero, 0));
    case 2: return aj_add(x, aj_min(0, zero));
    case 3: return aj_add(x, aj_abs(zero));
    default: return aj_interp(aj_add(zero, m->knots[3]), m->knots, m->inputs, KNOTS);
    }
}

static aj_value tie(maker *m, uint64_t *choices, aj_value a, aj_value b) {
    aj_value zero = cancel(m, below(choices, 6), a);
    return decide_at_tie(m, below(choices, 5), zero, b);
}

/* For ties any number of statements later. */
static aj_value prepare_ties(maker *m, aj_value a, aj_value b) {
    m->factor = a;
    m->product = aj_mul(m->equals[0], a);
    aj_value first = aj_mul(m->equals[0], b);
    m->old_zero = aj_sub(aj_mul(m->equals[1], b), first);
    return a;
}

static aj_value combine(maker *m, uint64_t *choices, aj_value a, aj_value b) {
    switch (below(choices, KINDS)) {
    case 0: return aj_mul(0.5, aj_add(a, b));
    case 1: return aj_mul(0.5, aj_sub(a, aj_neg(b)));
    case 2: return squash(aj_mul(a, b));
    case 3: return aj_div(a, aj_add(1.1, aj_mul(b, b)));
    case 4: return aj_exp(aj_mul(-0.5, aj_mul(a, a)));
    case 5: return aj_log(aj_add(1.1, aj_abs(aj_mul(0.5, a))));
    case 6: return aj_sqrt(aj_add(0.3, aj_max(a, 0)));
    case 7: return aj_max(a, aj_add(b, 0.0137));
    case 8: return aj_min(a, aj_sub(b, 0.0171));
    case 9: return aj_select(aj_add(a, aj_normal(m->tape)), b, aj_mul(a, 0.7));
    case 10: return aj_attach(aj_stop(aj_mul(0.5, a)), b, squash(a));
    case 11: return aj_sin(aj_add(a, b));
    case 12: return aj_cos(aj_mul(a, b));
    case 13: return aj_interp(a, m->knots, m->inputs, KNOTS);
    case 14: return prepare_ties(m, a, b);
    case 15:
    case 16: return tie(m, choices, a, b);
    default: return aj_piecewise(aj_sub(a, 0.0123), aj_sqrt(aj_add(a, 0.5)), b);
    }
}

static void statement(maker *m, uint64_t *choices, size_t step) {
    aj_value *state = &m->states[below(choices, STATES)];
    aj_value a = operand(m, choices, step), b = operand(m, choices, step);
    aj_value value = combine(m, choices, a, b);
    m->history[m->written++ % HISTORY] = value;
    *state = aj_add(aj_mul(0.9, *state), aj_mul(0.1, value));
}

static void statements(maker *m, uint64_t choices, size_t count, size_t step) {
    while (count--)
        statement(m, &choices, step);
}

static void loop(maker *m, size_t longest) {
    size_t steps = 2 + below(&m->state, longest), length = 1 + below(&m->state, LONGEST_BODY);
    size_t every = 2 + below(&m->state, 30), shape = below(&m->state, 5);
    uint64_t body = below(&m->state, 1 << 30);
    for (size_t step = 0; step < steps; step++) {
        statements(m, body, length, step);
        if ((shape == 1 && step % every == 0) || (shape == 2 && below(&m->state, 8) == 0))
            statements(m, body + 1, 2, step);
        for (size_t inner = step; shape == 3 && inner < steps; inner++)
            statements(m, body + 2, 1, inner);
    }
}

static void restart(maker *m) {
    for (size_t s = 0; s < STATES; s++)
        m->states[s] = s % 2 ? aj_number(0.25) : m->inputs[s];
    m->history[0] = aj_normal(m->tape);
    m->written = 1;
    prepare_ties(m, m->history[0], aj_uniform(m->tape));
}

static void begin(maker *m, uint64_t seed) {
    m->tape = aj_tape_new(NULL);
    m->state = seed * 0x9E3779B97F4A7C15 + 1;
    for (size_t i = 0; i < INPUTS; i++) {
        char name[16];
        aj_format(name, sizeof name, "x[%zu]", i);
        m->inputs[i] = aj_input(m->tape, name, 0.1 + 0.001 * (double)below(&m->state, 800));
    }
    m->equals[0] = aj_input(m->tape, "a", 0.3);
    m->equals[1] = aj_input(m->tape, "b", 0.3);
    for (size_t k = 0; k < KNOTS; k++)
        m->knots[k] = aj_add(0.3719 * (double)k - 1.013, aj_mul(0.1, m->inputs[INPUTS - 1 - k]));
    restart(m);
}

static aj_value all_states(const maker *m) {
    aj_value total = m->history[0];
    for (size_t s = 0; s < STATES; s++)
        total = aj_add(total, m->states[s]);
    return total;
}

aj_tape *random_tape(uint64_t seed) {
    static maker m;
    begin(&m, seed);
    for (size_t loops = 1 + below(&m.state, 2); loops--;)
        loop(&m, LONGEST_LOOP);
    aj_output(m.tape, "total", all_states(&m));
    if (below(&m.state, 2))
        aj_output(m.tape, "midway", m.history[m.written / 2 % HISTORY]);
    if (below(&m.state, 4) == 0)
        aj_output(m.tape, "any", operand(&m, &m.state, 0));
    return m.tape;
}

aj_tape *random_book(uint64_t seed, size_t payoffs) {
    static maker m;
    begin(&m, seed);
    for (size_t p = 0; p < payoffs; p++) {
        char name[32];
        aj_format(name, sizeof name, "total[%zu]", p);
        loop(&m, LONGEST_SHORT_LOOP);
        aj_output(m.tape, name, all_states(&m));
        restart(&m);
    }
    return m.tape;
}

aj_tape *tangled_tape(uint64_t seed, size_t nodes) {
    static maker m;
    begin(&m, seed);
    while (aj_tape_nodes(m.tape) < nodes)
        statement(&m, &m.state, m.written);
    aj_output(m.tape, "total", all_states(&m));
    return m.tape;
}

aj_result *run_tape(const aj_tape *tape, const aj_compile_options *options, uint64_t paths) {
    aj_error error;
    aj_run_options run = aj_run_defaults();
    run.paths = paths;
    aj_kernel *kernel = aj_compile(tape, options, &error);
    aj_result *result = kernel ? aj_run(kernel, &run, &error) : NULL;
    aj_kernel_free(kernel);
    assert_succeeds(result, error);
    return result;
}

static void assert_agrees(aj_estimate got, aj_estimate want, double absolute) {
    assert_close(got.value, want.value, 1e-10, absolute + 1e-10 * fmax(want.error, 0));
    assert_close(got.error, want.error, 1e-6, absolute);
}

void assert_same_figures(const aj_result *got, const aj_result *want, double absolute) {
    const aj_tape *tape = aj_kernel_about(aj_result_about(want)->kernel)->tape;
    for (size_t o = 0; o < aj_tape_outputs(tape); o++) {
        assert_agrees(aj_result_value_at(got, o), aj_result_value_at(want, o), absolute);
        for (size_t i = 0; i < aj_tape_inputs(tape); i++)
            assert_agrees(aj_result_greek_at(got, o, i), aj_result_greek_at(want, o, i), absolute);
    }
}
