/* The vector routines for x86 with AVX-512. The build gives this file the flags below. */
#ifdef __x86_64__
#define ISA avx512
#define ISA_FLAGS "-mavx512f", "-mavx512dq", "-mfma", NULL
#define LANES 8
#define SLEEF_LOG64 Sleef_logd8_u10avx512f
#define SLEEF_LOG32 Sleef_logf16_u10avx512f
#include "backends/cpu/routines.h"
#endif
