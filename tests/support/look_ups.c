#include "tests/support/look_ups.h"

#include "engine/tape/lookup.h"

#include <adjoin/models.h>
#include <adjoin/standard.h>

enum { KNOTS = 6, TIMES = 3, VOLS = KNOTS * TIMES };

typedef struct market {
    spelling how;
    aj_value knots[KNOTS], times[TIMES], vols[VOLS];
} market;

/* The first value, plus the share of each segment's rise that lies left of x. */
static aj_value by_segments(aj_value x, const aj_value *xs, const aj_value *ys, size_t count) {
    aj_value sum = ys[0];
    for (size_t k = 0; k + 1 < count; k++) {
        aj_value inside = aj_min(aj_max(x, xs[k]), xs[k + 1]);
        aj_value share = aj_div(aj_sub(inside, xs[k]), aj_sub(xs[k + 1], xs[k]));
        sum = aj_add(sum, aj_mul(share, aj_sub(ys[k + 1], ys[k])));
    }
    return sum;
}

/* Through the first row of vols. */
static aj_value line(const market *m, aj_value x) {
    if (m->how == STANDARD_OPS)
        return aj_interp(x, m->knots, m->vols, KNOTS);
    return by_segments(x, m->knots, m->vols, KNOTS);
}

static aj_value surface(const market *m, aj_value spot, aj_value time) {
    if (m->how == STANDARD_OPS)
        return aj_local_vol(spot, time, (aj_surface){m->knots, m->times, m->vols, KNOTS, TIMES});
    aj_value at_spot[TIMES];
    for (size_t t = 0; t < TIMES; t++)
        at_spot[t] = by_segments(spot, m->knots, m->vols + t * KNOTS, KNOTS);
    return by_segments(time, m->times, at_spot, TIMES);
}

/* Rate times time is linear between the pillars, and the rate is flat outside them. */
static aj_value integral(const market *m, aj_value time) {
    aj_value at_pillars[KNOTS];
    for (size_t k = 0; k < KNOTS; k++)
        at_pillars[k] = aj_mul(m->knots[k], m->vols[k]);
    aj_value before = aj_mul(m->vols[0], aj_min(aj_sub(time, m->knots[0]), 0));
    aj_value after = aj_mul(m->vols[KNOTS - 1], aj_max(aj_sub(time, m->knots[KNOTS - 1]), 0));
    return aj_add(by_segments(time, m->knots, at_pillars, KNOTS), aj_add(before, after));
}

static aj_value forward(const market *m, aj_value start, aj_value end) {
    if (m->how == STANDARD_OPS)
        return aj_forward_rate(start, end, (aj_curve){m->knots, m->vols, KNOTS});
    return aj_div(aj_sub(integral(m, end), integral(m, start)), aj_sub(end, start));
}

/* A read that is an output itself, so that its adjoint is a constant. */
static aj_value bare_read(aj_tape *tape, const market *m, aj_value x) {
    if (m->how == WRITTEN_OUT)
        return aj_select(aj_sub(x, m->knots[3]), m->vols[2], m->vols[0]);
    aj_value cell = aj_record_find(aj_record_row(tape, &m->knots[3], 1), x);
    aj_value entries[] = {m->vols[0], m->vols[0], m->vols[2]};
    return aj_record_read(aj_record_row(tape, entries, AJ_COUNT(entries)), cell);
}

static void declare(aj_tape *tape, const char *name, const double *numbers, size_t count,
                    aj_value *inputs) {
    aj_input_array(tape, name, &(aj_axis){count, NULL}, 1, numbers, inputs);
}

static market declare_market(aj_tape *tape, spelling how) {
    market m = {.how = how};
    double vols[VOLS];
    for (size_t i = 0; i < VOLS; i++)
        vols[i] = 0.3 + 0.1 * sin((double)(i * i));
    declare(tape, "knots", (double[]){0.25, 0.5, 0.75, 0.78125, 0.8125, 2}, KNOTS, m.knots);
    declare(tape, "times", (double[]){0.25, 0.75, 1}, TIMES, m.times);
    declare(tape, "vols", vols, VOLS, m.vols);
    return m;
}

/* A fifth of the paths each: the first knot, the last, x, and the two infinities. */
static aj_value special_point(aj_tape *tape, aj_value x) {
    const double others[] = {0.25, 2, INFINITY, -INFINITY};
    aj_value u = aj_uniform(tape);
    for (size_t i = 0; i < AJ_COUNT(others); i++)
        x = aj_select(aj_sub(u, 0.2 * (double)(i + 1)), others[i], x);
    return x;
}

aj_tape *tape_of_look_ups(spelling how) {
    aj_tape *tape = aj_tape_new(NULL);
    aj_value x = aj_input(tape, "x", 0.75);
    market m = declare_market(tape, how);
    aj_value z = aj_normal(tape);
    aj_value u = aj_uniform(tape);
    aj_value spot = aj_mul(x, aj_exp(z)); /* beyond both ends on some paths */
    aj_output(tape, "at_an_input", line(&m, x));
    aj_output(tape, "nested", line(&m, aj_mul(3, line(&m, spot))));
    aj_output(tape, "special", line(&m, special_point(tape, x)));
    aj_output(tape, "untaken", aj_select(z, line(&m, aj_mul(x, aj_sqrt(z))), 0));
    aj_output(tape, "surface", aj_add(surface(&m, spot, x), surface(&m, spot, aj_mul(u, 1.25))));
    aj_output(tape, "forward", forward(&m, x, aj_add(x, aj_add(spot, 0.03125))));
    aj_output(tape, "short", forward(&m, spot, aj_add(spot, 0.125)));
    aj_output(tape, "bare", bare_read(tape, &m, spot));
    aj_output(tape, "bare_at_an_input", bare_read(tape, &m, x));
    return tape;
}
