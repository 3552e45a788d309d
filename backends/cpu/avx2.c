/* The vector routines for x86 with AVX2 and FMA. The build gives this file the flags below. */
#ifdef __x86_64__
#define ISA avx2
#define ISA_FLAGS "-mavx2", "-mfma", NULL
#define LANES 4
#define SLEEF64(name) Sleef_##name##d4_u10avx2
#define SLEEF32(name) Sleef_##name##f8_u10avx2
#include "backends/cpu/routines.h"
#endif
