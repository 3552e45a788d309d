/* The vector routines for any CPU: 128-bit vectors, and no instruction of one architecture. */
#define ISA baseline
#define ISA_FLAGS NULL
#define LANES 2
#define SLEEF_LOG64 Sleef_logd2_u10
#define SLEEF_LOG32 Sleef_logf4_u10
#include "backends/cpu/routines.h"
