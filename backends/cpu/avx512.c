/* The vector routines for x86 with AVX-512. The build gives this file the flags below. */
#ifdef __x86_64__
#define ISA avx512
#define ISA_FLAGS "-mavx512f", "-mavx512dq", "-mfma", NULL
#define LANES 8
#define SLEEF64(name) Sleef_##name##d8_u10avx512f
#define SLEEF32(name) Sleef_##name##f16_u10avx512f
#include "backends/cpu/routines.h"
#endif
