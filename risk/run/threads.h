/* The threads that help the calling one. */
#ifndef AJ_RISK_RUN_THREADS_H
#define AJ_RISK_RUN_THREADS_H

#include <adjoin/run.h>
#include <pthread.h>

/* The cores that this process may use, by its affinity and a container's CPU quota. */
int aj_usable_cores(void);

typedef struct aj_helpers {
    pthread_t threads[AJ_MAX_THREADS];
    size_t count;
} aj_helpers;

/* Starts as many of those wanted as the system allows, so the work must not need them all. */
void aj_helpers_start(aj_helpers *helpers, size_t wanted, void *(*help)(void *), void *shared);
void aj_helpers_join(aj_helpers *helpers);

#endif
