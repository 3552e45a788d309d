/* Some of a session's chunks, for threads to share. They are handed out in order, so when one fails
 * all the earlier ones still finish, and the failure reported is the same at any thread count. */
#ifndef AJ_RISK_RUN_POOL_H
#define AJ_RISK_RUN_POOL_H

#include "risk/run/session.h"

typedef struct aj_pool {
    const aj_session *session;
    uint64_t first, end;
    pthread_mutex_t lock; /* guards the rest */
    uint64_t next;
    uint64_t failed_chunk;  /* the earliest, or UINT64_MAX */
    size_t failed_scenario; /* whose output is not finite there, or AJ_NOT_FOUND: see `error` */
    aj_error error;
} aj_pool;

void aj_pool_open(aj_pool *pool, const aj_session *session, uint64_t first, uint64_t end);
/* Takes up to `most` chunks in a row, and gives their count: 0 at the end, or after a failure. */
size_t aj_pool_claim(aj_pool *pool, size_t most, uint64_t *first);

/* Both yield false. The second is for a scenario with an output that is not finite. */
bool aj_pool_fail(aj_pool *pool, uint64_t chunk, const aj_error *cause);
bool aj_pool_refuse(aj_pool *pool, uint64_t chunk, size_t scenario);

/* For when the threads have ended. Fails as the earliest chunk to fail did. */
bool aj_pool_close(aj_pool *pool, aj_error *error);

#endif
