/* The stand-in for libcuda. It is for one thread at a time. */
#include "tests/gpu/mock/mock.h"

#include <dlfcn.h>
#include <unistd.h>

enum { OUT_OF_MEMORY = 2, LAUNCH_FAILED = 719, MOST_FUNCTIONS = 16, FENCE = 4096, POISON = 0xff };

struct CUctx_st {
    int retained, depth;
};

struct CUfunc_st {
    void (*launch)(void *entry, unsigned blocks, unsigned threads, void **parameters);
    void *entry;
    bool runs_paths;
};

struct CUmod_st {
    void *library;
    struct CUfunc_st functions[MOST_FUNCTIONS];
    size_t count;
};

/* A copy, either way, happens only when the stream is waited for or given more to do. */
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

static mock_controls controls = {MOCK_DEFAULTS};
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
    *name = status == LAUNCH_FAILED ? "CUDA_ERROR_LAUNCH_FAILED" : "CUDA_ERROR_OUT_OF_MEMORY";
    return 0;
}

unsigned cuGetErrorString(unsigned status, const char **meaning) {
    *meaning = status == LAUNCH_FAILED ? "an injected failure" : "out of memory";
    return 0;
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

/* Its clock is fast enough for its few multiprocessors to beat any CPU. */
static int attribute_of_device(unsigned attribute) {
    switch (attribute) {
    case AJ_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return controls.architecture / 10;
    case AJ_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: return controls.architecture % 10;
    case AJ_CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: return MOCK_MULTIPROCESSORS;
    case AJ_CU_DEVICE_ATTRIBUTE_CLOCK_RATE: return 30000000;
    case AJ_CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO: return controls.fp64_ratio;
    default: return 0;
    }
}

unsigned cuDeviceGetAttribute(int *value, unsigned attribute, int device) {
    MOCK_REQUIRE(device == 7);
    MAY_FAIL;
    return *value = attribute_of_device(attribute), 0;
}

unsigned cuDeviceTotalMem_v2(size_t *bytes, int device) {
    MOCK_REQUIRE(device == 7);
    return *bytes = controls.memory, 0;
}

unsigned cuDevicePrimaryCtxRetain(aj_cu_context *context, int device) {
    MOCK_REQUIRE(device == 7);
    MAY_FAIL;
    controls.contexts += primary.retained == 0;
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
    MOCK_REQUIRE(cubin->is_ptx == (controls.architecture > 90));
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
    MOCK_REQUIRE(module->count < MOST_FUNCTIONS);
    aj_cu_function made = *function = &module->functions[module->count++];
    *(void **)&made->launch = dlsym(module->library, "launch_entry");
    made->entry = dlsym(module->library, name);
    made->runs_paths = strstr(name, "_paths");
    MOCK_REQUIRE(made->entry);
    return 0;
}

unsigned cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, aj_cu_function function,
                                                     int threads, size_t shared_bytes) {
    IN_CONTEXT;
    MOCK_REQUIRE(function->runs_paths && threads > 0 && shared_bytes == 0);
    MAY_FAIL;
    return *blocks = MOCK_BLOCKS_EACH, 0;
}

unsigned cuModuleUnload(aj_cu_module module) {
    dlclose(module->library);
    return let_go(module);
}

/* ---- Memory and streams ---- */

unsigned cuMemGetInfo_v2(size_t *free_bytes, size_t *all_bytes) {
    IN_CONTEXT;
    MAY_FAIL;
    *free_bytes = controls.memory - controls.taken - controls.allocated;
    return *all_bytes = controls.memory, 0;
}

unsigned cuMemAlloc_v2(aj_cu_address *address, size_t bytes) {
    IN_CONTEXT;
    MOCK_REQUIRE(bytes > 0);
    MAY_FAIL;
    if (controls.taken + controls.hidden + controls.allocated + bytes > controls.memory)
        return OUT_OF_MEMORY;
    allocation *made = hold(sizeof *made + bytes + FENCE);
    memset(made, POISON, sizeof *made + bytes + FENCE);
    made->next = allocations, made->bytes = bytes;
    allocations = made;
    controls.allocations++, controls.allocated += bytes;
    if (controls.allocated > controls.most_allocated)
        controls.most_allocated = controls.allocated;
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
    controls.allocated -= freed->bytes;
    return let_go(freed);
}

unsigned cuStreamCreate(aj_cu_stream *stream, unsigned flags) {
    IN_CONTEXT;
    MOCK_REQUIRE(flags == AJ_CU_STREAM_NON_BLOCKING);
    MAY_FAIL;
    return *stream = hold(sizeof **stream), 0;
}

unsigned cuStreamDestroy_v2(aj_cu_stream stream) { return let_go(stream); }

static void finish_copy(aj_cu_stream stream) {
    if (stream->bytes)
        memcpy(stream->to, stream->from, stream->bytes);
    stream->bytes = 0;
}

unsigned cuStreamSynchronize(aj_cu_stream stream) {
    IN_CONTEXT;
    struct CUstream_st copy = *stream;
    stream->bytes = 0;
    MAY_FAIL;
    finish_copy(&copy);
    return 0;
}

unsigned cuMemcpyHtoDAsync_v2(aj_cu_address to, const void *from, size_t bytes,
                              aj_cu_stream stream) {
    IN_CONTEXT;
    MAY_FAIL;
    finish_copy(stream);
    *stream = (struct CUstream_st){on_host(to, bytes), from, bytes};
    controls.uploaded += bytes;
    return 0;
}

unsigned cuMemcpyDtoHAsync_v2(void *to, aj_cu_address from, size_t bytes, aj_cu_stream stream) {
    IN_CONTEXT;
    MAY_FAIL;
    finish_copy(stream);
    *stream = (struct CUstream_st){to, on_host(from, bytes), bytes};
    controls.downloaded += bytes;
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
    finish_copy(stream);
    function->launch(function->entry, blocks, threads, parameters);
    if (function->runs_paths && controls.path_launches < MOCK_LOGGED)
        controls.path_blocks[controls.path_launches] = blocks;
    controls.path_launches += function->runs_paths;
    if (function->runs_paths && controls.path_microseconds)
        usleep(controls.path_microseconds);
    return 0;
}
