#include "backends/cpu/quantile.h"

#include "base/memory.h"
#include "engine/random/stream.h"

#include <pthread.h>

enum { SEGMENTS = AJ_QUANTILE_OCTAVES << AJ_QUANTILE_BITS, TERMS = AJ_QUANTILE_TERMS };

static _Alignas(64) double table[SEGMENTS][TERMS];

static double segment_start(uint64_t segment) {
    return aj_double_of((AJ_QUANTILE_FIRST + segment) << AJ_QUANTILE_SHIFT);
}

/* The quantile's Taylor series at p. Its nth derivative is P_n(z) / density^n, where P_1 = 1 and
 * P_n+1 = P_n' + n z P_n. */
static void taylor_series(double p, long double series[TERMS + 1]) {
    double z = aj_lower_quantile(p), s = z * z, slope = sqrt(2 * M_PI) * exp(s / 2);
    const double factors[TERMS + 1] = {z,
                                       1,
                                       z,
                                       1 + 2 * s,
                                       z * (7 + 6 * s),
                                       7 + s * (46 + 24 * s),
                                       z * (127 + s * (326 + 120 * s))};
    double scale = 1;
    for (int n = 0; n <= TERMS; n++) {
        series[n] = factors[n] * scale;
        scale *= slope / (n + 1);
    }
}

static void fit_segment(double from, double to, double *terms) {
    double centre = (from + to) / 2, h2 = (to - centre) * (to - centre);
    long double series[TERMS + 1];
    taylor_series(centre, series);
    /* Chebyshev's economisation: on [-h, h], t^6 is within h^6 / 32 of these lower powers. */
    series[4] += series[6] * h2 * 48 / 32;
    series[2] -= series[6] * h2 * h2 * 18 / 32;
    series[0] += series[6] * h2 * h2 * h2 / 32;
    /* From powers of p - centre to powers of p, which saves every draw a subtraction. */
    for (int i = 0; i < TERMS; i++) {
        for (int n = TERMS - 2; n >= i; n--)
            series[n] -= centre * series[n + 1];
        terms[i] = (double)-series[i];
    }
}

static void fit_table(void) {
    for (uint64_t i = 0; i < SEGMENTS; i++)
        fit_segment(segment_start(i), segment_start(i + 1), table[i]);
}

const double *aj_quantile_table(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fit_table);
    return table[0];
}
