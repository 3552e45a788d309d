/* The CPU yardstick: `asian`, `heston` and `libor` from samples/, vectorised and differentiated by hand.
 * One thread, fp64, Philox4x32-10 and the normal quantile inside the timed region.
 * No special-value handling and no standard errors, so it is a ceiling rather than a product.
 *
 *   cc -O3 -march=native -mprefer-vector-width=512 -fno-math-errno handwritten.c -lm
 *   ./a.out asian|heston|libor|draws PATHS
 */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include "coefficients.h"
#if defined __AVX2__
#include <immintrin.h>
#endif

#if defined __AVX512F__
enum { LANES = 8 };
#elif defined __AVX2__
enum { LANES = 4 };
#else
enum { LANES = 2 };
#endif
enum { WAYS = 4, BLOCK = LANES * WAYS }; /* independent vectors in flight hide latency */

typedef double vec __attribute__((vector_size(8 * LANES)));
typedef uint64_t bits __attribute__((vector_size(8 * LANES)));
#define INLINE static inline __attribute__((always_inline))
#define EACH_WAY _Pragma("GCC unroll 4") for (int k = 0; k < WAYS; k++)
#define COUNT(a) ((int)(sizeof(a) / sizeof *(a)))

static const double BODY[] = {BODY_COEFFICIENTS}, TAIL[] = {TAIL_COEFFICIENTS};
static const double EXP[] = {EXP_COEFFICIENTS}, LOG[] = {LOG_COEFFICIENTS};
static const double LN2_HI = 0.6931471803691238, LN2_LO = 1.9082149292705877e-10;

INLINE vec splat(double x) { return x - (vec){0}; }
INLINE vec if_positive(vec c, vec x) { return (vec)((bits)(c > 0) & (bits)x); }
INLINE double sum(vec x) { double s = 0; for (int i = 0; i < LANES; i++) s += x[i]; return s; }
INLINE vec root(vec x) { for (int i = 0; i < LANES; i++) x[i] = sqrt(x[i]); return x; }

INLINE bits wide_product(bits a, uint64_t m) {
#if defined __AVX512F__
    return (bits)_mm512_mul_epu32((__m512i)a, _mm512_set1_epi64(m));
#elif defined __AVX2__
    return (bits)_mm256_mul_epu32((__m256i)a, _mm256_set1_epi64x(m));
#else
    return (a & 0xffffffff) * m;
#endif
}

INLINE int any_above(vec x, double limit) {
#if defined __AVX512F__
    return _mm512_cmp_pd_mask(x, splat(limit), _CMP_GE_OQ);
#elif defined __AVX2__
    return _mm256_movemask_pd((vec)(x >= limit));
#else
    return x[0] >= limit || x[1] >= limit;
#endif
}

INLINE void horner(vec *p, const vec *x, const double *c, int n) {
    EACH_WAY p[k] = splat(c[0]);
#pragma GCC unroll 32
    for (int i = 1; i < n; i++) EACH_WAY p[k] = p[k] * x[k] + c[i];
}

INLINE void exp_ways(vec *x) {
    vec shifted[WAYS], r[WAYS];
    EACH_WAY {
        shifted[k] = x[k] * M_LOG2E + 0x1.8p52;
        vec n = shifted[k] - 0x1.8p52;
        r[k] = x[k] - n * LN2_HI - n * LN2_LO;
    }
    horner(x, r, EXP, COUNT(EXP));
    EACH_WAY x[k] = (vec)((bits)x[k] + ((bits)shifted[k] << 52));
}

/* z = quantile((word + 1/2) / 2^32) for the low 32 bits of each lane. */
INLINE void quantile_ways(vec *z, const bits *word) {
    vec x[WAYS], s[WAYS], q[WAYS], e[WAYS], w[WAYS], p[WAYS];
    EACH_WAY {
        x[k] = ((vec)((word[k] & 0xffffffff) | 0x4330000000000000) - (0x1p52 + 0x1p31)) * 0x1p-31 + 0x1p-32;
        bits y = (bits)((1 - x[k]) * (1 + x[k])) + (0x3ff0000000000000 - 0x3fe6a09e667f3bcd);
        vec m = (vec)((y & 0xfffffffffffff) + 0x3fe6a09e667f3bcd);
        e[k] = (vec)(y >> 52 | 0x4330000000000000) - (0x1p52 + 1023);
        s[k] = (m - 1) / (m + 1);
        q[k] = s[k] * s[k];
    }
    horner(p, q, LOG, COUNT(LOG));
    EACH_WAY w[k] = (-3.125 - e[k] * M_LN2) - s[k] * p[k];
    horner(p, w, BODY, COUNT(BODY));
    EACH_WAY z[k] = x[k] * p[k];
    EACH_WAY if (__builtin_expect(any_above(w[k], 3.125), 0))
        for (int i = 0; i < LANES; i++) if (w[k][i] >= 3.125) {
            double t = sqrt(w[k][i] + 3.125) - 3.575, tail = 0;
            for (int j = 0; j < COUNT(TAIL); j++) tail = tail * t + TAIL[j];
            z[k][i] = x[k][i] * tail;
        }
}

/* Draw d of a path is word d % 4 of Philox(counter = {d / 4, 0, path low, path high}, key = seed). */
static void draw_normals(vec (*z)[WAYS], int draws, uint64_t first_path, uint64_t seed) {
    for (int d = 0; d < draws; d += 4) {
        bits c[4][WAYS];
        EACH_WAY {
            for (int i = 0; i < LANES; i++) c[2][k][i] = i;
            c[2][k] += first_path + k * LANES;
            c[3][k] = c[2][k] >> 32;
            c[1][k] = (bits){0};
            c[0][k] = c[1][k] + d / 4;
        }
        uint32_t key0 = seed, key1 = seed >> 32;
#pragma GCC unroll 10
        for (int round = 0; round < 10; round++, key0 += 0x9E3779B9, key1 += 0xBB67AE85) EACH_WAY {
            bits p0 = wide_product(c[0][k], 0xD2511F53), p1 = wide_product(c[2][k], 0xCD9E8D57);
            c[0][k] = p1 >> 32 ^ c[1][k] ^ key0;
            c[2][k] = p0 >> 32 ^ c[3][k] ^ key1;
            c[1][k] = p1;
            c[3][k] = p0;
        }
        for (int j = 0; j < 4; j++) quantile_ways(z[d + j], c[j]);
    }
}

static void asian(uint64_t paths, uint64_t seed, double *out) {
    enum { STEPS = 252 };
    const double spot = 100, strike = 100, vol = 0.2, rate = 0.03, maturity = 1, dt = maturity / STEPS;
    const double drift = (rate - vol * vol / 2) * dt, shock = vol * sqrt(dt);
    static vec z[STEPS][WAYS];
    vec payoff = {0}, in_money = {0}, d_spot = {0}, d_drift = {0}, d_shock = {0};
    for (uint64_t path = 0; path < paths; path += BLOCK) {
        draw_normals(z, STEPS, path, seed);
        vec s[WAYS], total[WAYS] = {{0}}, walk[WAYS] = {{0}}, by_drift[WAYS] = {{0}}, by_shock[WAYS] = {{0}};
        EACH_WAY s[k] = splat(spot);
        for (int i = 0; i < STEPS; i++) {
            vec growth[WAYS];
            EACH_WAY growth[k] = drift + shock * z[i][k];
            exp_ways(growth);
            EACH_WAY {
                s[k] *= growth[k];
                walk[k] += z[i][k];
                total[k] += s[k];
                by_drift[k] += s[k] * (i + 1.0);
                by_shock[k] += s[k] * walk[k];
            }
        }
        EACH_WAY {
            vec gain = total[k] / (double)STEPS - strike;
            payoff += if_positive(gain, gain);
            in_money += if_positive(gain, splat(1));
            d_spot += if_positive(gain, total[k]);
            d_drift += if_positive(gain, by_drift[k]);
            d_shock += if_positive(gain, by_shock[k]);
        }
    }
    double scale = exp(-rate * maturity) / paths, price = scale * sum(payoff);
    double a = scale * sum(d_drift) / STEPS, b = scale * sum(d_shock) / STEPS;
    double result[] = {price, scale * sum(d_spot) / STEPS / spot, -scale * sum(in_money),
                       b * sqrt(dt) - a * vol * dt, a * dt - maturity * price,
                       (a * drift + b * shock / 2) / maturity - rate * price};
    memcpy(out, result, sizeof result);
}

static void heston(uint64_t paths, uint64_t seed, double *out) {
    enum { STEPS = 100 };
    const double spot = 100, strike = 100, rate = 0.03, maturity = 1, v0 = 0.04, kappa = 2;
    const double theta = 0.04, xi = 0.3, rho = -0.7, dt = maturity / STEPS, rest = sqrt(1 - rho * rho);
    static vec z[2 * STEPS][WAYS], saved_root[STEPS][WAYS];
    vec payoff = {0}, in_money = {0}, d_x = {0}, d_v0 = {0}, sum_bar = {0}, sum_bar_v = {0}, sum_x_v = {0};
    vec sum_bar_z1 = {0}, sum_bar_z2 = {0}, sum_x_z1 = {0};
    for (uint64_t path = 0; path < paths; path += BLOCK) {
        draw_normals(z, 2 * STEPS, path, seed);
        vec x[WAYS], v[WAYS], x_bar[WAYS], v_bar[WAYS] = {{0}};
        EACH_WAY x[k] = splat(log(spot)), v[k] = splat(v0);
        for (int i = 0; i < STEPS; i++) EACH_WAY {
            vec vp = if_positive(v[k], v[k]), s = saved_root[i][k] = root(vp * dt);
            x[k] += rate * dt - vp * (dt / 2) + s * z[2 * i][k];
            v[k] += kappa * dt * (theta - vp) + s * (xi * rho * z[2 * i][k] + xi * rest * z[2 * i + 1][k]);
        }
        exp_ways(x);
        EACH_WAY {
            vec gain = x[k] - strike;
            payoff += if_positive(gain, gain);
            in_money += if_positive(gain, splat(1));
            d_x += x_bar[k] = if_positive(gain, x[k]);
        }
        for (int i = STEPS; i--;) EACH_WAY {
            vec s = saved_root[i][k], z1 = z[2 * i][k], z2 = z[2 * i + 1][k], vp_dt = s * s, bar_s = v_bar[k] * s;
            sum_bar += v_bar[k];
            sum_bar_v += v_bar[k] * vp_dt;
            sum_x_v += x_bar[k] * vp_dt;
            sum_bar_z1 += bar_s * z1;
            sum_bar_z2 += bar_s * z2;
            sum_x_z1 += x_bar[k] * s * z1;
            vec s_bar = x_bar[k] * z1 + v_bar[k] * (xi * rho * z1 + xi * rest * z2);
            v_bar[k] += if_positive(s, s_bar * (dt / 2) / s - x_bar[k] * (dt / 2) - v_bar[k] * (kappa * dt));
        }
        EACH_WAY d_v0 += v_bar[k];
    }
    double scale = exp(-rate * maturity) / paths, price = scale * sum(payoff), dx = scale * sum(d_x);
    double pull = scale * (theta * dt * sum(sum_bar) - sum(sum_bar_v));
    double d_xi = scale * (rho * sum(sum_bar_z1) + rest * sum(sum_bar_z2));
    double by_time = rate * maturity * dx + kappa * pull + (scale * (sum(sum_x_z1) - sum(sum_x_v)) + xi * d_xi) / 2;
    double result[] = {price, dx / spot, -scale * sum(in_money), maturity * (dx - price),
                       by_time / maturity - rate * price, scale * sum(d_v0), pull, scale * kappa * dt * sum(sum_bar),
                       d_xi, scale * xi * (sum(sum_bar_z1) - rho / rest * sum(sum_bar_z2))};
    memcpy(out, result, sizeof result);
}

enum { FORWARDS = 80, FIXINGS = 40, BONDS = FORWARDS - FIXINGS };
static const double DELTA = 0.25;

/* Adds the swaptions' value to `price`, and sets its derivatives by each rate. Gives that by delta.
 */
INLINE vec libor_payoff(vec (*rate)[WAYS], vec (*bar)[WAYS], int k, vec *price) {
    static const int periods[] = {4, 8, 20, 28, 40};
    static const double strikes[] = {0.045, 0.05, 0.055};
    vec inverse[FORWARDS], bond[BONDS + 1], annuity[BONDS + 1], value = {0}, discount = splat(1);
    vec bond_bar[BONDS + 1] = {{0}}, annuity_bar[BONDS + 1] = {{0}}, by_delta = {0};
    for (int i = 0; i < FORWARDS; i++)
        inverse[i] = 1 / (1 + DELTA * rate[i][k]);
    for (int n = 0; n < FIXINGS; n++)
        discount *= inverse[n];
    bond[0] = splat(1), annuity[0] = splat(0);
    for (int m = 0; m < BONDS; m++) {
        bond[m + 1] = bond[m] * inverse[FIXINGS + m];
        annuity[m + 1] = annuity[m] + DELTA * bond[m + 1];
    }
    for (int p = 0; p < COUNT(periods); p++)
        for (int s = 0; s < COUNT(strikes); s++) {
            vec gain = 1 - bond[periods[p]] - strikes[s] * annuity[periods[p]],
                size = if_positive(gain, 100 * discount);
            value += size * gain;
            bond_bar[periods[p]] -= size;
            annuity_bar[periods[p]] -= size * strikes[s];
        }
    for (int m = BONDS; m--;) {
        by_delta += annuity_bar[m + 1] * bond[m + 1];
        annuity_bar[m] += annuity_bar[m + 1];
        bond_bar[m] += (bond_bar[m + 1] + DELTA * annuity_bar[m + 1]) * inverse[FIXINGS + m];
        bar[FIXINGS + m][k] = -(bond_bar[m + 1] + DELTA * annuity_bar[m + 1]) * bond[m + 1];
    }
    for (int i = 0; i < FORWARDS; i++) {
        vec by_growth = (i < FIXINGS ? -value : bar[i][k]) * inverse[i];
        by_delta += by_growth * rate[i][k];
        bar[i][k] = by_growth * DELTA;
    }
    *price += value;
    return by_delta;
}

/* It keeps one value for each rate and step, and carries the adjoint of each rate's logarithm. The
 * drift is summed on the way forward and taken apart on the way back. */
static void libor(uint64_t paths, uint64_t seed, double *out) {
    static vec z[FIXINGS][WAYS], share[FIXINGS * FORWARDS][WAYS], last_drift[FIXINGS][WAYS];
    vec price = {0}, by_delta = {0}, by_forward[FORWARDS] = {{0}}, by_weight[FORWARDS] = {{0}},
        by_vol[FORWARDS] = {{0}};
    double forward[FORWARDS], lambda[FORWARDS];
    for (int i = 0; i < FORWARDS; i++)
        forward[i] = 0.05, lambda[i] = 0.2;
    for (uint64_t path = 0; path < paths; path += BLOCK) {
        draw_normals(z, FIXINGS, path, seed);
        vec rate[FORWARDS][WAYS], bar[FORWARDS][WAYS], (*kept)[WAYS] = share;
        for (int i = 0; i < FORWARDS; i++)
            EACH_WAY rate[i][k] = splat(forward[i]);
        for (int n = 0; n < FIXINGS; n++) {
            vec drift[WAYS] = {{0}}, growth[WAYS];
            EACH_WAY z[n][k] *= sqrt(DELTA);
            for (int i = n + 1; i < FORWARDS; i++, kept++) {
                double vol = lambda[i - n - 1], weight = DELTA * vol;
                EACH_WAY {
                    drift[k] += weight * ((*kept)[k] = rate[i][k] / (1 + DELTA * rate[i][k]));
                    growth[k] = weight * drift[k] + vol * (z[n][k] - weight / 2);
                }
                exp_ways(growth);
                EACH_WAY rate[i][k] *= growth[k];
            }
            EACH_WAY last_drift[n][k] = drift[k];
        }
        EACH_WAY by_delta += libor_payoff(rate, bar, k, &price);
        for (int i = 0; i < FORWARDS; i++)
            EACH_WAY bar[i][k] *= rate[i][k];
        for (int n = FIXINGS; n--;) {
            vec drift_bar[WAYS] = {{0}};
            for (int i = FORWARDS - 1; i > n; i--) {
                double vol = lambda[i - n - 1], weight = DELTA * vol;
                vec to_weight = {0}, to_vol = {0}, to_delta = {0};
                kept--;
                EACH_WAY {
                    vec b = bar[i][k], s = (*kept)[k];
                    drift_bar[k] += weight * b;
                    vec scaled = drift_bar[k] * s, curved = scaled * s;
                    to_weight += b * (last_drift[n][k] - vol / 2) + scaled;
                    to_vol += b * (z[n][k] - weight / 2);
                    to_delta += b * z[n][k] * (vol / (2 * DELTA)) - weight * curved;
                    last_drift[n][k] -= weight * s;
                    bar[i][k] = b + weight * (scaled - DELTA * curved);
                }
                by_weight[i - n - 1] += to_weight, by_vol[i - n - 1] += to_vol,
                    by_delta += to_delta;
            }
        }
        for (int i = 0; i < FORWARDS; i++)
            EACH_WAY by_forward[i] += bar[i][k];
    }
    out[0] = sum(price) / paths, out[1] = sum(by_delta) / paths;
    for (int i = 0; i < FORWARDS; i++) {
        out[1] += lambda[i] * sum(by_weight[i]) / paths;
        out[2 + i] = sum(by_forward[i]) / forward[i] / paths;
        out[2 + FORWARDS + i] = (sum(by_vol[i]) + DELTA * sum(by_weight[i])) / paths;
    }
}

static void draws(uint64_t paths, uint64_t seed, double *out) {
    static vec z[252][WAYS];
    for (uint64_t path = 0; path < paths; path += BLOCK) {
        draw_normals(z, 252, path, seed);
        out[0] += z[251][0][0];
    }
}

static double now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec + 1e-9 * t.tv_nsec;
}

int main(int argc, char **argv) {
    static const struct { const char *name; void (*run)(uint64_t, uint64_t, double *); int results; } table[] = {
        {"asian", asian, 6}, {"heston", heston, 10}, {"libor", libor, 162}, {"draws", draws, 0}};
    for (int w = 0; argc == 3 && w < COUNT(table); w++) {
        if (strcmp(argv[1], table[w].name)) continue;
        uint64_t paths = ((uint64_t)atof(argv[2]) + BLOCK - 1) / BLOCK * BLOCK;
        double out[162] = {0}, best = INFINITY;
        for (int repeat = 0; repeat < 3; repeat++) {
            double start = now();
            table[w].run(paths, 42, out);
            best = fmin(best, now() - start);
        }
        printf("%s %.4g paths/s", argv[1], paths / best);
        for (int i = 0; i < table[w].results; i++) printf(" %.12g", out[i]);
        return puts("") < 0;
    }
    return fputs("usage: handwritten asian|heston|libor|draws PATHS\n", stderr), 2;
}
