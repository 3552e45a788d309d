/* What the GPU backends share: the kernel's source, and the worker that cuts chunks into launches
 * and merges their sums. A backend adds a compiler and a queue. */
#ifndef AJ_BACKENDS_GPU_GPU_H
#define AJ_BACKENDS_GPU_GPU_H

#include "backends/backend.h"
#include "codegen/emit/gpu.h"

typedef struct aj_gpu_code aj_gpu_code;
typedef struct aj_gpu_queue aj_gpu_queue;

/* The commands on a queue, which take effect in order. */
typedef struct aj_gpu_queue_table {
    /* The queue holds the code's device open, and serves any other code on it too. */
    aj_gpu_queue *(*open)(const aj_gpu_code *code, aj_error *error);
    /* The bytes that the device could still give, as far as its driver knows. */
    bool (*free_memory)(aj_gpu_queue *queue, size_t *bytes, aj_error *error);
    /* The buffer's contents are lost. */
    bool (*resize)(aj_gpu_queue *queue, aj_gpu_buffer buffer, size_t bytes, aj_error *error);
    /* `data` may be reused as soon as this returns. */
    bool (*write)(aj_gpu_queue *queue, aj_gpu_buffer buffer, size_t offset, const void *data,
                  size_t bytes, aj_error *error);
    bool (*launch)(aj_gpu_queue *queue, const aj_gpu_code *code, aj_gpu_pass pass,
                   const aj_gpu_launch *launch, uint32_t groups, aj_error *error);
    /* Waits for all that came before, and copies from the start of the buffer. */
    bool (*read)(aj_gpu_queue *queue, aj_gpu_buffer buffer, void *data, size_t bytes,
                 aj_error *error);
    void (*close)(aj_gpu_queue *queue);
} aj_gpu_queue_table;

/* One worker's buffers on a device. A backend's queue starts with this, which queues.c fills. */
struct aj_gpu_queue {
    const aj_gpu_queue_table *table;
    int device;
    size_t capacity[AJ_GPU_BUFFERS];
};

/* A GPU backend's code starts with this. */
struct aj_gpu_code {
    aj_code code;
    const aj_build *build;
    const aj_gpu_queue_table *queue;
    aj_gpu_target target;
    size_t memory, largest_buffer; /* the device's, in bytes */
    size_t wave;                   /* how many paths the device runs at once */
    aj_rolled rolled;              /* for the backend to free */
    aj_gpu_traits traits;
};

/* The entry point that runs the paths under Philox. */
static inline aj_gpu_pass aj_gpu_paths_pass(const aj_gpu_code *code) {
    return code->traits.needs_draws ? AJ_RUN_STORED_PATHS : AJ_RUN_PATHS;
}

/* For a backend's `emit`. */
bool aj_gpu_emit_cuda_c(const aj_build *build, aj_text *source, aj_error *error);
bool aj_gpu_emit_glsl(const aj_build *build, aj_text *source, aj_error *error);

/* Sets `rolled` and `traits`, given the rest of the code, and fills `binary`: from the kernel
 * cache, or else by `compile`. */
typedef bool (*aj_gpu_compiler)(const aj_gpu_code *code, const char *source, aj_text *binary,
                                aj_error *error);
bool aj_gpu_build(aj_gpu_code *code, aj_gpu_compiler compile, aj_text *binary, aj_error *error);

/* Runs one path, with room for the smallest launch. So a driver that compiles late does it now, and
 * a kernel that the device cannot run or hold is refused while another backend may still be tried.
 */
bool aj_gpu_warm_up(const aj_gpu_code *code, aj_error *error);

/* Fails, saying that the device cuts a path's loops short. */
bool aj_gpu_refuse_loops(const aj_gpu_code *code, aj_error *error);

void *aj_gpu_open(const aj_code *code, const aj_task *task, aj_error *error);
bool aj_gpu_sum(void *worker, const aj_chunk *chunks, size_t count, double *sums, aj_error *error);
bool aj_gpu_rows(void *worker, const aj_chunk *chunks, size_t count, double *values, size_t stride,
                 aj_error *error);
size_t aj_gpu_take(void *worker, size_t samples);
void aj_gpu_close(void *worker);

/* The rest of a GPU backend's table. Tangents store nothing and make each draw once, and so win
 * with many more instructions than they would on a CPU. */
#define AJ_GPU_BACKEND                                                                             \
    .is_gpu = true, .has_fp32 = true,                                                              \
    .target = {.storage_penalty = 3, .most_kept = 1 << 14, .fuses = true}, .open = aj_gpu_open,    \
    .sum = aj_gpu_sum, .rows = aj_gpu_rows, .take = aj_gpu_take, .close = aj_gpu_close

#endif
