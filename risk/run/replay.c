#include "risk/run/replay.h"

#include "base/finite.h"

/* ---- The hoisted work ---- */

typedef struct host_work {
    aj_replay *replay;
    const aj_plan *plan;
    const aj_job *job;
    double *inputs, *tables;
    double *values, *spare_values; /* by host node; a tie has two spare sets */
    aj_id *slots;
    aj_arena *arena;
} host_work;

/* The means are not known yet, and count as 0. */
static void load_inputs(const host_work *w, size_t scenario) {
    for (size_t i = 0; i < w->plan->inputs; i++)
        w->inputs[i] = w->job->inputs[scenario * w->plan->inputs + i];
}

static void evaluate(const host_work *w, double *values) {
    w->arena->failed |=
        !aj_program_evaluate(&w->plan->host.program, (aj_leaves){w->inputs, NULL}, values);
}

static size_t add_table(const host_work *w, const double *values) {
    size_t table = w->replay->task.scenarios++;
    aj_plan_fill_table(w->plan, values, w->tables + table * w->plan->table_size);
    return table;
}

/* From values a moment apart. An entry that jumps moves far more at first than it does next. */
static bool does_table_jump(const aj_plan *plan, const double *now, const double *later,
                            const double *after) {
    const aj_id *entries = plan->host.program.results.items + plan->outputs;
    for (size_t e = 0; e < plan->table_size; e++) {
        double a = now[entries[e]], b = later[entries[e]], c = after[entries[e]];
        bool is_same = a == b || (isnan(a) && isnan(b));
        if (!is_same && !(fabs(b - a) <= 2 * fabs(c - b) + 1e-10 * fabs(a)))
            return true;
    }
    return false;
}

static void evaluate_later(const host_work *w, aj_date_tie tie, double days, double *values) {
    load_inputs(w, tie.scenario);
    w->inputs[tie.date] += days;
    evaluate(w, values);
}

/* Gives the table whose sums hold a moment later, and leaves the host's values then. Most kinks are
 * the host's own. The paths then go as they did, and their sums serve again. */
static size_t look_past_tie(const host_work *w, aj_date_tie tie) {
    if (tie.is_per_path || w->plan->hoisted.is_bare) {
        bool is_fp32 = w->replay->kernel->info.precision == AJ_FP32;
        evaluate_later(w, tie, is_fp32 ? AJ_MOMENT_IN_FP32 : AJ_MOMENT, w->values);
        return add_table(w, w->values);
    }
    double *now = w->spare_values, *after = now + w->plan->host.program.nodes.count;
    evaluate_later(w, tie, 0, now);
    evaluate_later(w, tie, AJ_MOMENT, w->values);
    evaluate_later(w, tie, 2 * AJ_MOMENT, after);
    return does_table_jump(w->plan, now, w->values, after) ? add_table(w, w->values) : tie.scenario;
}

static bool add_map(const host_work *w, size_t index) {
    aj_linear_map *map = &w->replay->maps[index];
    bool ok = aj_linear_map_make(w->plan, w->values, w->slots, map, w->arena);
    w->replay->most_slots = aj_larger(w->replay->most_slots, aj_linear_slots(w->plan, map));
    return ok;
}

static bool do_host_work(const host_work *w) {
    aj_replay *replay = w->replay;
    bool ok = true;
    for (size_t k = 0; ok && k < replay->scenarios; k++) {
        load_inputs(w, k);
        evaluate(w, w->values);
        add_table(w, w->values);
        ok = add_map(w, k);
    }
    for (size_t t = 0; ok && t < replay->ties.count; t++) {
        replay->tie_tables[t] = look_past_tie(w, replay->ties.items[t]);
        ok = add_map(w, replay->scenarios + t);
    }
    return ok;
}

static bool fill_tables(aj_replay *replay, const aj_job *job, aj_arena *arena) {
    const aj_plan *plan = &replay->kernel->plan;
    size_t ties = replay->ties.count, all = job->scenarios + ties;
    size_t nodes = plan->host.program.nodes.count, inputs = plan->inputs + plan->columns;
    aj_arena scratch = {0};
    double *numbers = aj_arena_array(&scratch, inputs + (ties ? 3 : 1) * nodes, double);
    aj_id *slots = aj_arena_array(&scratch, nodes, aj_id);
    double *tables = aj_arena_array(arena, all * plan->table_size, double);
    replay->maps = aj_arena_array(arena, all, aj_linear_map);
    replay->tie_tables = aj_arena_array(arena, ties, size_t);
    replay->task = (aj_task){&replay->stream, tables, .nudge = job->nudge};
    bool ok = !scratch.failed && !arena->failed &&
              do_host_work(&(host_work){replay, plan, job, numbers, tables, numbers + inputs,
                                        numbers + inputs + nodes, slots, arena});
    aj_arena_free(&scratch);
    return ok;
}

static bool find_ties(aj_replay *replay, const aj_job *job) {
    const aj_kernel *kernel = replay->kernel;
    size_t count = kernel->plan.inputs;
    for (size_t k = 0; k < job->scenarios; k++)
        if (!aj_find_date_ties(&kernel->date_kinks, k, job->inputs + k * count, count,
                               &replay->ties))
            return false;
    return true;
}

bool aj_replay_open(aj_replay *replay, const aj_kernel *kernel, const aj_job *job,
                    aj_sampler sampler, aj_arena *arena, aj_error *error) {
    aj_run_options options = job->options;
    options.sampler = sampler;
    replay->kernel = kernel;
    replay->scenarios = job->scenarios;
    return aj_stream_open(&replay->stream, kernel->tape, &options, error) &&
           ((find_ties(replay, job) && fill_tables(replay, job, arena)) || aj_fail_memory(error));
}

void aj_replay_close(aj_replay *replay) {
    aj_stream_close(&replay->stream);
    free(replay->ties.items);
}

/* ---- From sums to Greeks ---- */

size_t aj_replay_scratch(const aj_replay *replay) {
    return 2 * aj_plan_figures(&replay->kernel->plan) + replay->most_slots;
}

/* An output that has no value a moment later has no theta. */
static void replace_thetas(const aj_plan *plan, size_t date, const double *later, double *figures) {
    for (size_t p = 0; p < plan->host.pairs.count; p++) {
        aj_pair pair = plan->host.pairs.items[p];
        if (pair.input == date)
            figures[plan->outputs + p] =
                isfinite(later[pair.result]) ? later[plan->outputs + p] : NAN;
    }
}

const double *aj_replay_carry_back(const aj_replay *replay, size_t scenario, const double *sums,
                                   double *scratch) {
    const aj_plan *plan = &replay->kernel->plan;
    size_t size = aj_sums_size(&replay->kernel->build);
    double *figures = scratch, *later = figures + aj_plan_figures(plan);
    double *slots = later + aj_plan_figures(plan);
    aj_linear_map_apply(plan, &replay->maps[scenario], sums + scenario * size, slots, figures);
    for (size_t t = 0; t < replay->ties.count; t++) {
        if (replay->ties.items[t].scenario != scenario)
            continue;
        aj_linear_map_apply(plan, &replay->maps[replay->scenarios + t],
                            sums + replay->tie_tables[t] * size, slots, later);
        replace_thetas(plan, replay->ties.items[t].date, later, figures);
    }
    return figures;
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

static bool needs_guards(const aj_build *build, const double *sums) {
    return build->program && aj_all_finite(sums, build->values) &&
           !aj_all_finite(sums, build->columns);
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
