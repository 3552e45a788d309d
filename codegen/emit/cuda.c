/* The CUDA-C dialect. It includes no header, since NVRTC has none. */
#include "codegen/emit/gpu.h"

static const char prelude[] = {
#include "codegen/emit/cuda.prelude.inc"
};

static const char *source_of(const aj_native *native) { return native->cuda; }

const aj_gpu_language aj_cuda_c = {.name = "CUDA-C",
                                   .heading = "",
                                   .prelude = prelude,
                                   .declare = "real",
                                   .suffix64 = "",
                                   .suffix32 = "f",
                                   .source_of = source_of};
