/* A backend whose jump terms are wrong by a factor, and which is otherwise honest. */
#ifndef AJ_TESTS_CONFORMANCE_PLANTED_ARCS_H
#define AJ_TESTS_CONFORMANCE_PLANTED_ARCS_H

#include "conformance/conformance.h"

static struct {
    const aj_backend *honest;
    double factor;
    size_t draws; /* of the payoff; its arcs have more */
    size_t values, columns;
} planted_arcs;

typedef struct planted_worker {
    void *honest;
    size_t scenarios; /* 0 unless it runs arcs */
} planted_worker;

static inline aj_code *compile_planted(const aj_build *build, aj_error *error) {
    if (aj_tape_draws(build->tape) > planted_arcs.draws) {
        planted_arcs.values = build->values;
        planted_arcs.columns = build->columns;
    }
    return planted_arcs.honest->compile(build, error);
}

static inline void *open_planted(const aj_code *code, const aj_task *task, aj_error *error) {
    planted_worker *worker = malloc(sizeof *worker);
    if (!worker)
        abort();
    worker->honest = planted_arcs.honest->open(code, task, error);
    worker->scenarios = task->stream->count > planted_arcs.draws ? task->scenarios : 0;
    return worker;
}

static inline bool sum_planted(void *opened, const aj_chunk *chunks, size_t count, double *sums,
                               aj_error *error) {
    const planted_worker *worker = opened;
    size_t size = planted_arcs.columns + planted_arcs.values;
    bool ok = planted_arcs.honest->sum(worker->honest, chunks, count, sums, error);
    for (size_t row = 0; ok && row < count * worker->scenarios; row++)
        for (size_t column = planted_arcs.values; column < planted_arcs.columns; column++)
            sums[row * size + column] *= planted_arcs.factor;
    return ok;
}

static inline void close_planted(void *opened) {
    planted_worker *worker = opened;
    planted_arcs.honest->close(worker->honest);
    free(worker);
}

/* One at a time, and for this tape alone. */
static inline aj_backend with_planted_arcs(const char *name, const aj_tape *tape, double factor) {
    planted_arcs.honest = aj_backend_named(name, NULL);
    planted_arcs.factor = factor;
    planted_arcs.draws = aj_tape_draws(tape);
    aj_backend backend = *planted_arcs.honest;
    backend.compile = compile_planted;
    backend.open = open_planted;
    backend.sum = sum_planted;
    backend.close = close_planted;
    return backend;
}

#endif
