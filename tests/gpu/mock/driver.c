/* The stand-in for libcuda. It is for one thread at a time. */
#include "tests/gpu/mock/mock.h"

#include <dlfcn.h>
#include <unistd.h>

enum { LAUNCH_FAILED = 719, FENCE = 4096, POISON = 0xff };

struct CUctx_st {
    int retained, depth;
};

struct CUfunc_st {
    void (*launch)(unsigned blocks, unsigned threads, void **parameters);
};

struct CUmod_st {
    void *library;
    struct CUfunc_st function;
};

/* A copy to the host arrives only when the stream is waited for. */
struct CUstream_st {
    void *to;
    const void *from;
    size_t bytes;
};

/* It starts as NaN, and has a fence on each side that must stay so. */
typedef struct allocation {
    struct allocation *next;
    size_t bytes;
    unsigned char fence[FENCE], data[];
} allocation;

static mock_controls controls = {.memory = (size_t)1 << 30};
static struct CUctx_st primary;
static allocation *allocations;

mock_controls *mock_cuda(void) { return &controls; }

static bool fails(const char *call) {
    const char *doomed = getenv("MOCK_CUDA_FAILS");
    return --controls.fail_in == 0 || (doomed && strcmp(doomed, call) == 0);
}

#define MAY_FAIL                                                                                   \
    if (fails(__func__))                                                                           \
    return LAUNCH_FAILED
#define IN_CONTEXT MOCK_REQUIRE(primary.retained > 0 && primary.depth > 0)

static void *hold(size_t bytes) {
    void *made = calloc(1, bytes);
    MOCK_REQUIRE(made);
    controls.held++;
    return made;
}

static unsigned let_go(void *held) {
    IN_CONTEXT;
    free(held);
    controls.held--;
    return 0;
}

/* ---- The device and its context ---- */

unsigned cuInit(unsigned flags) {
    MOCK_REQUIRE(flags == 0);
    MAY_FAIL;
    return 0;
}

unsigned cuGetErrorName(unsigned status, const char **name) {
    *name = status == LAUNCH_FAILED ? "CUDA_ERROR_LAUNCH_FAILED" : NULL;
    return !*name;
}

unsigned cuGetErrorString(unsigned status, const char **meaning) {
    *meaning = status == LAUNCH_FAILED ? "an injected failure" : NULL;
    return !*meaning;
}

unsigned cuDriverGetVersion(int *version) { return *version = 13000, 0; }
unsigned cuDeviceGetCount(int *count) { return *count = 1, 0; }

unsigned cuDeviceGet(int *device, int ordinal) {
    MOCK_REQUIRE(ordinal == 0);
    MAY_FAIL;
    return *device = 7, 0;
}

unsigned cuDeviceGetName(char *name, int size, int device) {
    MOCK_REQUIRE(device == 7);
    snprintf(name, (size_t)size, "Mock GPU");
    return 0;
}

unsigned cuDeviceGetAttribute(int *value, unsigned attribute, int device) {
    MOCK_REQUIRE(device == 7);
    MAY_FAIL;
    return *value = attribute == AJ_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR ? 9 : 0, 0;
}

unsigned cuDeviceTotalMem_v2(size_t *bytes, int device) {
    MOCK_REQUIRE(device == 7);
    return *bytes = controls.memory, 0;
}

unsigned cuDevicePrimaryCtxRetain(aj_cu_context *context, int device) {
    MOCK_REQUIRE(device == 7);
    MAY_FAIL;
    primary.retained++, controls.held++;
    return *context = &primary, 0;
}

unsigned cuDevicePrimaryCtxRelease_v2(int device) {
    MOCK_REQUIRE(device == 7 && primary.retained > 0 && primary.depth == 0);
    primary.retained--, controls.held--;
    return 0;
}

unsigned cuCtxPushCurrent_v2(aj_cu_context context) {
    MOCK_REQUIRE(context == &primary && primary.retained > 0);
    primary.depth++, controls.held++;
    return 0;
}

unsigned cuCtxPopCurrent_v2(aj_cu_context *context) {
    IN_CONTEXT;
    primary.depth--, controls.held--;
    return *context = &primary, 0;
}

/* ---- Modules ---- */

unsigned cuModuleLoadData(aj_cu_module *module, const void *image) {
    IN_CONTEXT;
    MAY_FAIL;
    const mock_cubin *cubin = image;
    char path[] = MOCK_FOLDER "/module-XXXXXX";
    int file = mkstemp(path);
    MOCK_REQUIRE(write(file, cubin->object, cubin->size) == (ssize_t)cubin->size);
    close(file);
    *module = hold(sizeof **module);
    (*module)->library = dlopen(path, RTLD_NOW);
    unlink(path);
    MOCK_REQUIRE((*module)->library);
    return 0;
}

unsigned cuModuleGetFunction(aj_cu_function *function, aj_cu_module module, const char *name) {
    IN_CONTEXT;
    MAY_FAIL;
    MOCK_REQUIRE(dlsym(module->library, name));
    *(void **)&module->function.launch = dlsym(module->library, "launch_adjoin_kernel");
    return *function = &module->function, 0;
}

unsigned cuModuleUnload(aj_cu_module module) {
    dlclose(module->library);
    return let_go(module);
}

/* ---- Memory and streams ---- */

unsigned cuMemAlloc_v2(aj_cu_address *address, size_t bytes) {
    IN_CONTEXT;
    MOCK_REQUIRE(bytes > 0);
    MAY_FAIL;
    allocation *made = hold(sizeof *made + bytes + FENCE);
    memset(made, POISON, sizeof *made + bytes + FENCE);
    made->next = allocations, made->bytes = bytes;
    allocations = made;
    if (bytes > controls.largest_allocation)
        controls.largest_allocation = bytes;
    return *address = (aj_cu_address)made->data, 0;
}

static allocation **owner_of(aj_cu_address address, size_t bytes) {
    for (allocation **link = &allocations;; link = &(*link)->next) {
        MOCK_REQUIRE(*link);
        aj_cu_address start = (aj_cu_address)(*link)->data;
        if (address >= start && address + bytes <= start + (*link)->bytes)
            return link;
    }
}

static void *on_host(aj_cu_address address, size_t bytes) {
    unsigned char *data = (*owner_of(address, bytes))->data;
    return data + (address - (aj_cu_address)data);
}

unsigned cuMemFree_v2(aj_cu_address address) {
    allocation **link = owner_of(address, 0), *freed = *link;
    for (size_t i = 0; i < FENCE; i++)
        MOCK_REQUIRE(freed->fence[i] == POISON && freed->data[freed->bytes + i] == POISON);
    *link = freed->next;
    return let_go(freed);
}

unsigned cuStreamCreate(aj_cu_stream *stream, unsigned flags) {
    IN_CONTEXT;
    MOCK_REQUIRE(flags == AJ_CU_STREAM_NON_BLOCKING);
    MAY_FAIL;
    return *stream = hold(sizeof **stream), 0;
}

unsigned cuStreamDestroy_v2(aj_cu_stream stream) { return let_go(stream); }

unsigned cuStreamSynchronize(aj_cu_stream stream) {
    IN_CONTEXT;
    struct CUstream_st copy = *stream;
    stream->bytes = 0;
    MAY_FAIL;
    if (copy.bytes)
        memcpy(copy.to, copy.from, copy.bytes);
    return 0;
}

unsigned cuMemcpyHtoDAsync_v2(aj_cu_address to, const void *from, size_t bytes,
                              aj_cu_stream stream) {
    IN_CONTEXT;
    MOCK_REQUIRE(stream);
    MAY_FAIL;
    memcpy(on_host(to, bytes), from, bytes);
    return 0;
}

unsigned cuMemcpyDtoHAsync_v2(void *to, aj_cu_address from, size_t bytes, aj_cu_stream stream) {
    IN_CONTEXT;
    MAY_FAIL;
    *stream = (struct CUstream_st){to, on_host(from, bytes), bytes};
    return 0;
}

unsigned cuLaunchKernel(aj_cu_function function, unsigned blocks, unsigned blocks_y,
                        unsigned blocks_z, unsigned threads, unsigned threads_y, unsigned threads_z,
                        unsigned shared_bytes, aj_cu_stream stream, void **parameters,
                        void **extra) {
    IN_CONTEXT;
    MOCK_REQUIRE(blocks > 0 && threads <= 1024 && blocks_y * blocks_z * threads_y * threads_z == 1);
    MOCK_REQUIRE(shared_bytes == 0 && stream && !extra);
    MAY_FAIL;
    controls.launches++;
    function->launch(blocks, threads, parameters);
    return 0;
}
