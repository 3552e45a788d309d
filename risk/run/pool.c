#include "risk/run/pool.h"

#include "risk/run/diagnose.h"

/* The error is left as it is, since clearing it would show in the time of a short run. */
void aj_pool_open(aj_pool *pool, const aj_session *session, uint64_t first, uint64_t end) {
    pool->session = session;
    pool->first = pool->next = first;
    pool->end = end;
    pool->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    pool->failed_chunk = UINT64_MAX;
}

size_t aj_pool_claim(aj_pool *pool, size_t most, uint64_t *first) {
    pthread_mutex_lock(&pool->lock);
    size_t count = pool->failed_chunk == UINT64_MAX ? aj_smaller(most, pool->end - pool->next) : 0;
    *first = pool->next;
    pool->next += count;
    pthread_mutex_unlock(&pool->lock);
    return count;
}

/* ---- Failures ---- */

static bool keep_earliest(aj_pool *pool, uint64_t chunk, size_t scenario, const aj_error *cause) {
    pthread_mutex_lock(&pool->lock);
    if (chunk < pool->failed_chunk) {
        pool->failed_chunk = chunk;
        pool->failed_scenario = scenario;
        if (cause)
            pool->error = *cause;
    }
    pthread_mutex_unlock(&pool->lock);
    return false;
}

bool aj_pool_fail(aj_pool *pool, uint64_t chunk, const aj_error *cause) {
    return keep_earliest(pool, chunk, AJ_NOT_FOUND, cause);
}

bool aj_pool_refuse(aj_pool *pool, uint64_t chunk, size_t scenario) {
    return keep_earliest(pool, chunk, scenario, NULL);
}

/* For a chunk in which the oracle finds every path finite. */
static void blame_backend(const aj_kernel *kernel, aj_error *cause) {
    const aj_backend *backend = kernel->backend;
    const char *hint = backend->nan_hint ? backend->nan_hint(&kernel->build) : NULL;
    const char *why =
        kernel->build.precision == AJ_FP32
            ? "by an overflow or rounding in fp32 that fp64 does not reproduce"
            : "though the oracle finds every path finite: a sum overflowed, or a value "
              "is within rounding of a singularity";
    aj_error_set(cause, AJ_NOT_FINITE, "an output is not finite on the %s backend, %s%s%s",
                 backend->name, why, hint ? "; or " : "", hint ? hint : "");
}

static bool explain_not_finite(const aj_pool *pool, aj_error *error) {
    const aj_session *s = pool->session;
    aj_chunk chunk = aj_schedule_chunk(&s->schedule, pool->failed_chunk);
    const double *inputs = s->job->inputs + pool->failed_scenario * s->kernel->plan.inputs;
    aj_error cause;
    if (aj_diagnose(s->kernel->tape, &s->paths.stream, inputs, chunk, &cause))
        blame_backend(s->kernel, &cause);
    if (s->job->scenarios == 1)
        return aj_fail_as(error, &cause);
    return aj_fail(error, cause.status, "%s (in scenario %zu)", cause.message,
                   pool->failed_scenario);
}

bool aj_pool_close(aj_pool *pool, aj_error *error) {
    pthread_mutex_destroy(&pool->lock);
    if (pool->failed_chunk == UINT64_MAX)
        return true;
    return pool->failed_scenario == AJ_NOT_FOUND ? aj_fail_as(error, &pool->error)
                                                 : explain_not_finite(pool, error);
}
