#include "risk/run/replay.h"

/* The means are not known yet, and count as 0. */
static bool fill_tables(aj_replay *replay, const aj_job *job, aj_arena *arena) {
    const aj_plan *plan = &replay->kernel->plan;
    const aj_program *host = &plan->host.program;
    double *inputs = aj_arena_array(arena, plan->inputs + plan->columns, double);
    double *tables = aj_arena_array(arena, job->scenarios * plan->table_size, double);
    replay->host_values = aj_arena_array(arena, job->scenarios * host->nodes.count, double);
    replay->task = (aj_task){&replay->stream, tables, job->scenarios, job->nudge};
    if (arena->failed)
        return false;
    for (size_t k = 0; k < job->scenarios; k++) {
        double *values = replay->host_values + k * host->nodes.count;
        for (size_t i = 0; i < plan->inputs; i++)
            inputs[i] = job->inputs[k * plan->inputs + i];
        aj_program_evaluate(host, (aj_leaves){inputs, NULL}, values);
        aj_plan_fill_table(plan, values, tables + k * plan->table_size);
    }
    return true;
}

bool aj_replay_open(aj_replay *replay, const aj_kernel *kernel, const aj_job *job,
                    aj_sampler sampler, aj_arena *arena, aj_error *error) {
    aj_run_options options = job->options;
    options.sampler = sampler;
    replay->kernel = kernel;
    return aj_stream_open(&replay->stream, kernel->tape, &options, error) &&
           (fill_tables(replay, job, arena) || aj_fail_memory(error));
}

void aj_replay_close(aj_replay *replay) { aj_stream_close(&replay->stream); }

size_t aj_replay_scratch(const aj_replay *replay) {
    const aj_plan *plan = &replay->kernel->plan;
    return plan->inputs + plan->columns + plan->host.program.nodes.count;
}

const double *aj_replay_carry_back(const aj_replay *replay, size_t scenario, const double *sums,
                                   double *scratch) {
    const aj_plan *plan = &replay->kernel->plan;
    const aj_program *host = &plan->host.program;
    double *values = scratch + plan->inputs + plan->columns;
    memcpy(scratch + plan->inputs, sums, plan->columns * sizeof *sums);
    memcpy(values, replay->host_values + scenario * host->nodes.count,
           host->nodes.count * sizeof *values);
    aj_program_update(host, &plan->late, (aj_leaves){scratch, NULL}, values);
    return values;
}

/* ---- A thread's runner ---- */

bool aj_runner_open(aj_runner *runner, const aj_replay *replay, size_t most_chunks, aj_arena *arena,
                    aj_error *error) {
    const aj_kernel *kernel = replay->kernel;
    size_t size = replay->task.scenarios * aj_sums_size(&kernel->build), all = most_chunks * size;
    *runner =
        (aj_runner){.replay = replay,
                    .chunk_size = size,
                    .chunks = aj_arena_array(arena, most_chunks, aj_chunk),
                    .sums = aj_arena_array(arena, 2 * all + aj_replay_scratch(replay), double)};
    if (!runner->chunks || !runner->sums)
        return aj_fail_memory(error);
    runner->guarded_sums = runner->sums + all;
    runner->scratch = runner->guarded_sums + all;
    if (kernel->code)
        runner->fast = kernel->backend->open(kernel->code, &replay->task, error);
    return runner->fast || !kernel->code;
}

static bool all_finite(const double *numbers, size_t count) {
    bool finite = true;
    for (size_t i = 0; i < count; i++)
        finite &= isfinite(numbers[i]) != 0;
    return finite;
}

static bool needs_guards(const aj_build *build, const double *sums) {
    return build->program && all_finite(sums, build->values) && !all_finite(sums, build->columns);
}

/* Replaces the sums whose derivatives are not finite by the guarded kernel's. */
static bool redo_with_guards(aj_runner *r, size_t count, aj_error *error) {
    const aj_kernel *kernel = r->replay->kernel;
    size_t size = aj_sums_size(&kernel->build), end = count * r->chunk_size, first = 0;
    while (first < end && !needs_guards(&kernel->build, r->sums + first))
        first += size;
    if (first == end)
        return true;
    const aj_code *code = r->guarded ? NULL : aj_kernel_guarded(kernel, error);
    if (code)
        r->guarded = kernel->backend->open(code, &r->replay->task, error);
    if (!r->guarded || !kernel->backend->sum(r->guarded, r->chunks, count, r->guarded_sums, error))
        return false;
    for (size_t at = first; at < end; at += size)
        if (needs_guards(&kernel->build, r->sums + at))
            memcpy(r->sums + at, r->guarded_sums + at, size * sizeof *r->sums);
    return true;
}

bool aj_runner_sum(aj_runner *runner, size_t count, aj_error *error) {
    if (!runner->fast)
        return true; /* everything was hoisted */
    const aj_backend *backend = runner->replay->kernel->backend;
    return backend->sum(runner->fast, runner->chunks, count, runner->sums, error) &&
           redo_with_guards(runner, count, error);
}

void aj_runner_close(aj_runner *runner) {
    if (runner->fast)
        runner->replay->kernel->backend->close(runner->fast);
    if (runner->guarded)
        runner->replay->kernel->backend->close(runner->guarded);
}
