/* The little of the CUDA driver API and of NVRTC that is used, declared here so that building needs
 * no toolkit. Where there is one, tests/gpu/cuda_headers.c holds each line to NVIDIA's headers. */
#ifndef AJ_BACKENDS_CUDA_API_H
#define AJ_BACKENDS_CUDA_API_H

#include "base/text.h"

typedef struct CUctx_st *aj_cu_context;
typedef struct CUmod_st *aj_cu_module;
typedef struct CUfunc_st *aj_cu_function;
typedef struct CUstream_st *aj_cu_stream;
typedef struct _nvrtcProgram *aj_nvrtc_program;
typedef unsigned long long aj_cu_address;

/* X(name, parameters). Each returns an enum that is 0 for success. A name without its _v2 would
 * find the ABI of long ago. */
#define AJ_CUDA_FUNCTIONS(X)                                                                       \
    X(cuInit, (unsigned flags))                                                                    \
    X(cuGetErrorName, (unsigned status, const char **name))                                        \
    X(cuGetErrorString, (unsigned status, const char **meaning))                                   \
    X(cuDriverGetVersion, (int *version))                                                          \
    X(cuDeviceGetCount, (int *count))                                                              \
    X(cuDeviceGet, (int *device, int ordinal))                                                     \
    X(cuDeviceGetName, (char *name, int size, int device))                                         \
    X(cuDeviceGetAttribute, (int *value, unsigned attribute, int device))                          \
    X(cuDeviceTotalMem_v2, (size_t * bytes, int device))                                           \
    X(cuDevicePrimaryCtxRetain, (aj_cu_context * context, int device))                             \
    X(cuDevicePrimaryCtxRelease_v2, (int device))                                                  \
    X(cuCtxPushCurrent_v2, (aj_cu_context context))                                                \
    X(cuCtxPopCurrent_v2, (aj_cu_context * context))                                               \
    X(cuModuleLoadData, (aj_cu_module * module, const void *image))                                \
    X(cuModuleGetFunction, (aj_cu_function * function, aj_cu_module module, const char *name))     \
    X(cuOccupancyMaxActiveBlocksPerMultiprocessor,                                                 \
      (int *blocks, aj_cu_function function, int threads, size_t shared_bytes))                    \
    X(cuModuleUnload, (aj_cu_module module))                                                       \
    X(cuStreamCreate, (aj_cu_stream * stream, unsigned flags))                                     \
    X(cuStreamSynchronize, (aj_cu_stream stream))                                                  \
    X(cuStreamDestroy_v2, (aj_cu_stream stream))                                                   \
    X(cuMemGetInfo_v2, (size_t * free_bytes, size_t * all_bytes))                                  \
    X(cuMemAlloc_v2, (aj_cu_address * address, size_t bytes))                                      \
    X(cuMemFree_v2, (aj_cu_address address))                                                       \
    X(cuMemcpyHtoDAsync_v2, (aj_cu_address to, const void *from, size_t, aj_cu_stream))            \
    X(cuMemcpyDtoHAsync_v2, (void *to, aj_cu_address from, size_t, aj_cu_stream))                  \
    X(cuLaunchKernel, (aj_cu_function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, \
                       unsigned shared_bytes, aj_cu_stream, void **parameters, void **extra))

#define AJ_NVRTC_FUNCTIONS(X)                                                                      \
    X(nvrtcVersion, (int *major, int *minor))                                                      \
    X(nvrtcGetNumSupportedArchs, (int *count))                                                     \
    X(nvrtcGetSupportedArchs, (int *architectures))                                                \
    X(nvrtcCreateProgram, (aj_nvrtc_program * program, const char *source, const char *name,       \
                           int headers, const char *const *, const char *const *))                 \
    X(nvrtcCompileProgram, (aj_nvrtc_program program, int count, const char *const *options))      \
    X(nvrtcGetProgramLogSize, (aj_nvrtc_program program, size_t * size))                           \
    X(nvrtcGetProgramLog, (aj_nvrtc_program program, char *log))                                   \
    X(nvrtcGetCUBINSize, (aj_nvrtc_program program, size_t * size))                                \
    X(nvrtcGetCUBIN, (aj_nvrtc_program program, char *cubin))                                      \
    X(nvrtcGetPTXSize, (aj_nvrtc_program program, size_t * size))                                  \
    X(nvrtcGetPTX, (aj_nvrtc_program program, char *ptx))                                          \
    X(nvrtcDestroyProgram, (aj_nvrtc_program * program))

#define AJ_CUDA_CONSTANTS(X)                                                                       \
    X(CU_DEVICE_ATTRIBUTE_CLOCK_RATE, 13)                                                          \
    X(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16)                                                \
    X(CU_DEVICE_ATTRIBUTE_INTEGRATED, 18)                                                          \
    X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75)                                            \
    X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76)                                            \
    X(CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO, 87)                               \
    X(CU_STREAM_NON_BLOCKING, 1)

#define AJ_CUDA_CONSTANT(name, value) AJ_##name = (value),
enum { AJ_CUDA_CONSTANTS(AJ_CUDA_CONSTANT) };

/* NOLINTNEXTLINE(bugprone-macro-parentheses): this declares */
#define AJ_CUDA_POINTER(name, parameters) unsigned(*name) parameters;
#define AJ_CUDA_NAME(name, parameters) #name,

typedef struct aj_cuda_api {
    AJ_CUDA_FUNCTIONS(AJ_CUDA_POINTER)
} aj_cuda_api;

/* The driver, loaded and initialised once; NULL if it cannot be. */
const aj_cuda_api *aj_cuda_load(aj_error *error);

/* Calls a function of the driver, which must have loaded, and explains any failure. */
#define AJ_CUDA(error, name, ...) aj_cuda_check(aj_cuda_load(NULL)->name(__VA_ARGS__), #name, error)
bool aj_cuda_check(unsigned status, const char *call, aj_error *error);

typedef struct aj_nvrtc {
    struct {
        AJ_NVRTC_FUNCTIONS(AJ_CUDA_POINTER)
    } api;
    int major, minor;
} aj_nvrtc;

/* The newest NVRTC that a driver of CUDA `driver_major` can load from, and that knows
 * `architecture` (90 is sm_90) or else an older one; NULL if there is none. */
const aj_nvrtc *aj_nvrtc_load(int driver_major, int architecture, aj_error *error);
/* Gives a cubin, or PTX for the driver to finish where the device is newer than NVRTC. */
bool aj_nvrtc_compile(const aj_nvrtc *nvrtc, const char *source, int architecture, aj_text *image,
                      aj_error *error);

#endif
