#!/usr/bin/env python3
"""docs/draws.md, implemented from that page and SciPy alone. Prints pinned_draws.inc."""

from collections import deque
from math import sqrt

from scipy.special import ndtri
from scipy.stats import qmc

MASK = 0xFFFFFFFF
DIMENSIONS = 3667


def philox(counter, seed):
    (c0, c1, c2, c3), k0, k1 = counter, seed & MASK, seed >> 32
    for _ in range(10):
        p0, p1 = c0 * 0xD2511F53, c2 * 0xCD9E8D57
        c0, c1, c2, c3 = p1 >> 32 ^ c1 ^ k0, p1 & MASK, p0 >> 32 ^ c3 ^ k1, p0 & MASK
        k0, k1 = (k0 + 0x9E3779B9) & MASK, (k1 + 0xBB67AE85) & MASK
    return c0, c1, c2, c3


def philox_word(seed, scramble, path, d):
    return philox((d // 4, scramble, path & MASK, path >> 32), seed)[d % 4]


def to_draws(kinds, words):
    uniforms = [(word + 0.5) / 2**32 for word in words]
    return [float(ndtri(u)) if kind == "n" else u for kind, u in zip(kinds, uniforms)]


def reverse(x):
    return int(f"{x & MASK:032b}"[::-1], 2)


def scrambled(x, a, b):
    x = reverse(x)
    x ^= x * 0x3D20ADEA
    x = (x + a) * (b | 1)
    x ^= x * 0x05526C56
    x ^= x * 0x53A22864
    return reverse(x)


def splits(n):
    queue = deque([range(n)])
    while queue:
        span = queue.popleft()
        if len(span) > 1:
            parts = span[: len(span) // 2], span[len(span) // 2 :]
            queue.extend(parts)
            yield span, *parts


def bridge(z):
    sums = {range(len(z)): sqrt(len(z)) * z[0]}
    for span, left, right in splits(len(z)):
        m, a, b = len(span), len(left), len(right)
        sums[left] = sums[span] * a / m + sqrt(a * b / m) * z[right[0]]
        sums[right] = sums[span] - sums[left]
    return [sums[range(i, i + 1)] for i in range(len(z))]


def sobol(kinds, seed, factor_count, scramble, point):
    normals = [d for d, kind in enumerate(kinds) if kind == "n"]
    factors = [normals[f::factor_count] for f in range(min(factor_count, len(normals)))]
    dimension = list(range(len(kinds)))
    for steps in factors:
        for k, (_, _, right) in enumerate(splits(len(steps)), 1):
            dimension[steps[right[0]]] = steps[k]
    engine = qmc.Sobol(min(len(kinds), DIMENSIONS), scramble=False, bits=32)
    for done in range(0, point, 1024):
        engine.random(min(point - done, 1024))
    x = [int(u * 2**32) for u in engine.random(1)[0]]
    words = [
        scrambled(x[j], *philox((j, scramble, MASK, MASK), seed)[:2])
        if j < DIMENSIONS
        else philox_word(seed, scramble, point, d)
        for d, j in enumerate(dimension)
    ]
    draws = to_draws(kinds, words)
    for steps in factors:
        for d, z in zip(steps, bridge([draws[d] for d in steps])):
            draws[d] = z
    return draws


def path(sampler, kinds, seed, factors, scramble, sample):
    if sampler == "SOBOL":
        return sobol(kinds, seed, factors, scramble, sample)
    mirror = MASK if sampler == "ANTITHETIC" else 0
    return to_draws(kinds, [philox_word(seed, 0, sample, d) ^ mirror for d in range(len(kinds))])


# sampler, pattern of kinds, draws, seed, factors, scramble, sample
CASES = [
    ("PHILOX", "n", 5, 42, 1, 0, 0),
    ("PHILOX", "nu", 11, 0xFEDCBA9876543210, 1, 0, 0x123456789AB),
    ("ANTITHETIC", "nnu", 9, 0, 1, 0, 7),
    ("SOBOL", "n", 5, 42, 1, 0, 0),
    ("SOBOL", "n", 252, 42, 1, 31, 4095),
    ("SOBOL", "unn", 41, 0x100000007, 4, 3, 3000001),
    ("SOBOL", "nu", 6, 0, 9, 1, 2),
    ("SOBOL", "u", 3670, 5, 1, 17, 70001),
    ("SOBOL", "nnnu", 5003, 9, 2, 30, 1234),
]

print("/* Made by draws_from_the_page.py. */")
for sampler, pattern, count, *rest in CASES:
    draws = path(sampler, (pattern * count)[:count], *rest)
    weighted = sum(draw * (1 + d % 7) for d, draw in enumerate(draws))
    print(f'{{AJ_{sampler}, "{pattern}", {count}, {", ".join(map(hex, rest))},')
    print(f" {draws[0]!r}, {draws[1]!r}, {draws[-1]!r}, {weighted!r}}},")
