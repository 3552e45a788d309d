/* Compiles only if backends/cuda/api.h agrees with the toolkit's headers, since a function cannot
 * be declared again with another type. */
#if __has_include(<cuda.h>) && __has_include(<nvrtc.h>)
#include "backends/cuda/api.h"
#include "codegen/emit/gpu.h"

#include <cuda.h>
#include <nvrtc.h>

/* NOLINTBEGIN: these declare, and declare again */
#define DECLARE_AGAIN(name, parameters) unsigned name parameters;
#define IS_CURRENT(name, parameters)                                                               \
    _Static_assert(sizeof #name == sizeof AJ_SPELL(name), #name " has a newer version");
#define COMPARE(name, value) _Static_assert(name == value, #name);

AJ_CUDA_FUNCTIONS(DECLARE_AGAIN)
AJ_NVRTC_FUNCTIONS(DECLARE_AGAIN)
AJ_CUDA_FUNCTIONS(IS_CURRENT)
AJ_CUDA_CONSTANTS(COMPARE)
/* NOLINTEND */
#endif
