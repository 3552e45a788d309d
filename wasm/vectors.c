/* The vector routines on WebAssembly's 128-bit vectors. SLEEF has no build for them, so libm serves
 * each lane in turn. */
#define ISA baseline
#define ISA_FLAGS NULL
#define LANES 2
#define SLEEF64(name) aj_##name##_of_doubles
#define SLEEF32(name) aj_##name##_of_floats
#include "backends/cpu/routines.h"

#define BY_LIBM(NAME, name, ...)                                                                   \
    vec SLEEF64(name)(vec x) { return (vec){name(x[0]), name(x[1])}; }                             \
    floats SLEEF32(name)(floats x) {                                                               \
        return (floats){name##f(x[0]), name##f(x[1]), name##f(x[2]), name##f(x[3])};               \
    }
AJ_FUNCTIONS(BY_LIBM)
