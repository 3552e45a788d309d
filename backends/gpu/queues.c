#include "backends/gpu/queues.h"

#include <pthread.h>

enum {
    MOST_IDLE_QUEUES = 4,  /* a run has one for its paths and one for its arcs, and guarded twins */
    SMALLEST_BUFFER = 1024 /* since none may be empty */
};

static struct {
    pthread_mutex_t lock;
    aj_gpu_queue *items[MOST_IDLE_QUEUES];
    size_t count;
} idle = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* The largest of the device's, so that a job's next run allocates nothing. With no code, any. */
static aj_gpu_queue *take_idle(const aj_gpu_code *code) {
    aj_gpu_queue **best = NULL, *taken = NULL;
    pthread_mutex_lock(&idle.lock);
    for (aj_gpu_queue **q = idle.items; q < idle.items + idle.count; q++) {
        bool suits = !code || ((*q)->table == code->queue && (*q)->device == code->build->device);
        if (suits && (!best || aj_gpu_launch_capacity(*q) > aj_gpu_launch_capacity(*best)))
            best = q;
    }
    if (best) {
        taken = *best;
        *best = idle.items[--idle.count];
    }
    pthread_mutex_unlock(&idle.lock);
    return taken;
}

aj_gpu_queue *aj_gpu_borrow_queue(const aj_gpu_code *code, aj_error *error) {
    aj_gpu_queue *queue = take_idle(code);
    if (!queue && (queue = code->queue->open(code, error)))
        *queue = (aj_gpu_queue){.table = code->queue, .device = code->build->device};
    return queue;
}

static bool keep(aj_gpu_queue *queue) {
    pthread_mutex_lock(&idle.lock);
    bool has_room = idle.count < MOST_IDLE_QUEUES;
    if (has_room)
        idle.items[idle.count++] = queue;
    pthread_mutex_unlock(&idle.lock);
    return has_room;
}

void aj_gpu_return_queue(aj_gpu_queue *queue, size_t most_bytes) {
    bool is_small = aj_gpu_launch_capacity(queue) <= most_bytes || aj_gpu_queue_shrink(queue, NULL);
    if (!is_small || !keep(queue))
        queue->table->close(queue);
}

void aj_release_devices(void) {
    for (aj_gpu_queue *queue; (queue = take_idle(NULL));)
        queue->table->close(queue);
}

static bool resize(aj_gpu_queue *queue, aj_gpu_buffer buffer, size_t bytes, aj_error *error) {
    bool ok = queue->table->resize(queue, buffer, bytes, error);
    queue->capacity[buffer] = ok ? bytes : 0;
    return ok;
}

bool aj_gpu_queue_reserve(aj_gpu_queue *queue, aj_gpu_buffer buffer, size_t bytes,
                          aj_error *error) {
    bytes = aj_larger(bytes, SMALLEST_BUFFER);
    return bytes <= queue->capacity[buffer] || resize(queue, buffer, bytes, error);
}

bool aj_gpu_queue_shrink(aj_gpu_queue *queue, aj_error *error) {
    return resize(queue, AJ_GPU_WORK, SMALLEST_BUFFER, error) &&
           resize(queue, AJ_GPU_SUMS, SMALLEST_BUFFER, error);
}
