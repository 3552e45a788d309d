/* The GPU yardstick: `asian` and `heston` from samples/, differentiated by hand, fp64, on the
 * same draws as handwritten.c. No special-value handling and no standard errors.
 *
 *   nvcc -O3 -arch=native handwritten.cu && ./a.out PATHS
 *
 * Prints paths/s and the first two raw sums divided by the path count (undiscounted payoff, and its
 * derivative by log spot), for a tangent (no storage) and an adjoint (stack) form of each workload.
 */
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include "coefficients.h"

#define CHECK(call) do { cudaError_t e = (call); if (e) { fprintf(stderr, "%s\n", cudaGetErrorString(e)); exit(1); } } while (0)
constexpr int THREADS = 128, SUMS = 10;
__constant__ double BODY[] = {BODY_COEFFICIENTS}, TAIL[] = {TAIL_COEFFICIENTS}, LOG[] = {LOG_COEFFICIENTS};

template <int N> __device__ __forceinline__ double horner(const double (&c)[N], double x) {
    double p = c[0];
#pragma unroll
    for (int i = 1; i < N; i++) p = fma(p, x, c[i]);
    return p;
}

__device__ __forceinline__ double quantile(uint32_t word) {
    double x = fma(__hiloint2double(0x43300000, word) - (0x1p52 + 0x1p31), 0x1p-31, 0x1p-32), y = fma(-x, x, 1.0);
    int high = __double2hiint(y) + (0x3ff00000 - 0x3fe6a09e);
    double m = __hiloint2double((high & 0xfffff) + 0x3fe6a09e, __double2loint(y)), s = (m - 1) / (m + 1);
    double w = -3.125 - ((high >> 20) - 1023) * M_LN2 - s * horner(LOG, s * s);
    return x * (w < 3.125 ? horner(BODY, w) : horner(TAIL, sqrt(w + 3.125) - 3.575));
}

__device__ __forceinline__ void four_normals(double *z, uint32_t block, uint64_t path, uint64_t seed) {
    uint32_t c0 = block, c1 = 0, c2 = path, c3 = path >> 32, k0 = seed, k1 = seed >> 32;
#pragma unroll
    for (int round = 0; round < 10; round++, k0 += 0x9E3779B9, k1 += 0xBB67AE85) {
        uint64_t p0 = (uint64_t)c0 * 0xD2511F53, p1 = (uint64_t)c2 * 0xCD9E8D57;
        c0 = p1 >> 32 ^ c1 ^ k0, c2 = p0 >> 32 ^ c3 ^ k1, c1 = p1, c3 = p0;
    }
    z[0] = quantile(c0), z[1] = quantile(c1), z[2] = quantile(c2), z[3] = quantile(c3);
}

struct Market { double spot, strike, drift, shock, dt, rate, v0, kappa, theta, xi1, xi2; };

struct AsianTangent { __device__ static void path(const Market &m, uint64_t p, double *sums) {
    double s = m.spot, total = 0, walk = 0, by_drift = 0, by_shock = 0, n = 0, z[4];
    for (int b = 0; b < 63; b++) {
        four_normals(z, b, p, 42);
#pragma unroll
        for (int j = 0; j < 4; j++) {
            s *= exp(m.drift + m.shock * z[j]);
            walk += z[j], total += s, by_drift += s * ++n, by_shock += s * walk;
        }
    }
    double gain = total / 252 - m.strike;
    if (gain > 0) sums[0] += gain, sums[1] += total / 252, sums[2] += by_drift, sums[3] += by_shock, sums[4] += 1;
} };

struct AsianAdjoint { __device__ static void path(const Market &m, uint64_t p, double *sums) {
    double s = m.spot, total = 0, z[252], level[252];
    for (int b = 0; b < 63; b++) {
        double four[4];
        four_normals(four, b, p, 42);
#pragma unroll
        for (int j = 0; j < 4; j++) total += level[4 * b + j] = s *= exp(m.drift + m.shock * (z[4 * b + j] = four[j]));
    }
    double gain = total / 252 - m.strike, seed = gain > 0 ? 1.0 / 252 : 0, bar = 0;
    for (int i = 252; i--;) bar += seed * level[i], sums[2] += bar, sums[3] += bar * z[i];
    sums[0] += fmax(gain, 0.0), sums[1] += bar, sums[4] += gain > 0;
} };

struct HestonTangent { __device__ static void path(const Market &m, uint64_t p, double *sums) {
    double x = log(m.spot), v = m.v0, dx[6] = {}, dv[6] = {1}, z[4]; /* by v0, kappa, theta, xi1, xi2, dt */
    for (int b = 0; b < 50; b++) {
        four_normals(z, b, p, 42);
#pragma unroll
        for (int j = 0; j < 4; j += 2) {
            double vp = fmax(v, 0.0), inverse = v > 0 ? rsqrt(vp * m.dt) : 0, s = vp * m.dt * inverse;
            double mix = m.xi1 * z[j] + m.xi2 * z[j + 1], slope = inverse * m.dt / 2, pull = m.theta - vp;
            double x_by_v = v > 0 ? slope * z[j] - m.dt / 2 : 0, v_by_v = v > 0 ? 1 - m.kappa * m.dt + slope * mix : 1;
#pragma unroll
            for (int i = 0; i < 6; i++) dx[i] += x_by_v * dv[i], dv[i] *= v_by_v;
            dv[1] += pull * m.dt, dv[2] += m.kappa * m.dt, dv[3] += s * z[j], dv[4] += s * z[j + 1];
            dv[5] += m.kappa * pull + vp * inverse / 2 * mix, dx[5] += m.rate - vp / 2 + vp * inverse / 2 * z[j];
            x += (m.rate - vp / 2) * m.dt + s * z[j], v += m.kappa * m.dt * pull + s * mix;
        }
    }
    double s = exp(x);
    if (s > m.strike) {
        sums[0] += s - m.strike, sums[1] += s, sums[2] += 1;
        for (int i = 0; i < 6; i++) sums[3 + i] += s * dx[i];
    }
} };

struct HestonAdjoint { __device__ static void path(const Market &m, uint64_t p, double *sums) {
    double x = log(m.spot), v = m.v0, z[200], root[100];
    for (int b = 0; b < 50; b++) {
        double four[4];
        four_normals(four, b, p, 42);
#pragma unroll
        for (int j = 0; j < 4; j += 2) {
            double vp = fmax(v, 0.0), s = root[2 * b + j / 2] = sqrt(vp * m.dt);
            double z1 = z[4 * b + j] = four[j], z2 = z[4 * b + j + 1] = four[j + 1];
            x += (m.rate - vp / 2) * m.dt + s * z1, v += m.kappa * m.dt * (m.theta - vp) + s * (m.xi1 * z1 + m.xi2 * z2);
        }
    }
    double last = exp(x), x_bar = last > m.strike ? last : 0, v_bar = 0;
    for (int i = 100; i--;) {
        double s = root[i], z1 = z[2 * i], z2 = z[2 * i + 1];
        sums[3] += v_bar, sums[4] += v_bar * s * s, sums[5] += v_bar * s * z1, sums[6] += v_bar * s * z2;
        sums[7] += x_bar * s * (z1 - s);
        if (s > 0) v_bar += ((x_bar * z1 + v_bar * (m.xi1 * z1 + m.xi2 * z2)) / s - x_bar) * m.dt / 2 - v_bar * m.kappa * m.dt;
    }
    sums[0] += fmax(last - m.strike, 0.0), sums[1] += x_bar, sums[2] += x_bar > 0, sums[8] += v_bar;
} };

template <class Workload> __global__ void __launch_bounds__(THREADS) simulate(Market m, uint64_t paths, double *out) {
    double sums[SUMS] = {};
    for (uint64_t p = blockIdx.x * THREADS + threadIdx.x; p < paths; p += gridDim.x * THREADS) Workload::path(m, p, sums);
    for (int i = 0; i < SUMS; i++) {
        for (int offset = 16; offset; offset /= 2) sums[i] += __shfl_down_sync(~0u, sums[i], offset);
        if (threadIdx.x % 32 == 0) atomicAdd(out + i, sums[i]);
    }
}

template <class Workload> void measure(const char *name, const Market &m, uint64_t paths) {
    double *sums, host[SUMS];
    float best = 1e30f, ms;
    cudaEvent_t start, stop;
    CHECK(cudaMalloc(&sums, sizeof host));
    CHECK(cudaEventCreate(&start));
    CHECK(cudaEventCreate(&stop));
    for (int repeat = 0; repeat < 5; repeat++) {
        CHECK(cudaMemset(sums, 0, sizeof host));
        CHECK(cudaEventRecord(start));
        simulate<Workload><<<8192, THREADS>>>(m, paths, sums);
        CHECK(cudaGetLastError());
        CHECK(cudaEventRecord(stop));
        CHECK(cudaMemcpy(host, sums, sizeof host, cudaMemcpyDeviceToHost));
        CHECK(cudaEventElapsedTime(&ms, start, stop));
        best = ms < best ? ms : best;
    }
    printf("%s %.4g paths/s %.12g %.12g\n", name, paths / (best / 1e3), host[0] / paths, host[1] / paths);
    CHECK(cudaFree(sums));
}

int main(int argc, char **argv) {
    uint64_t paths = argc > 1 ? atof(argv[1]) : 1 << 25;
    Market m = {100, 100, (0.03 - 0.02) / 252, 0.2 / sqrt(252.0), 0.01, 0.03, 0.04, 2, 0.04, 0.3 * -0.7, 0.3 * sqrt(0.51)};
    measure<AsianTangent>("asian tangent", m, paths);
    measure<AsianAdjoint>("asian adjoint", m, paths);
    measure<HestonTangent>("heston tangent", m, paths);
    measure<HestonAdjoint>("heston adjoint", m, paths);
}
