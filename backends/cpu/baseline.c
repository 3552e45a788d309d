/* The vector routines for any CPU: 128-bit vectors, and no instruction of one architecture. */
#define ISA baseline
#define ISA_FLAGS NULL
#define LANES 2
#define SLEEF64(name) Sleef_##name##d2_u10
#define SLEEF32(name) Sleef_##name##f4_u10
#include "backends/cpu/routines.h"
