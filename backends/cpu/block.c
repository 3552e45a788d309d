#include "backends/cpu/block.h"

#include "backends/cpu/isa.h"

/* One scenario's sums over a chunk. Each column is taken less its first value, so that a constant
 * sums to exactly 0 and a variance does not cancel. */
typedef struct running_sums {
    double *shifts;  /* [column] */
    double *sums;    /* [column][lane] */
    double *squares; /* [value][lane] */
} running_sums;

typedef struct block_worker {
    aj_arena arena;
    const aj_block_code *code;
    aj_task task;
    double *rows;              /* a block's draws, columns and work */
    double *first_halves;      /* of antithetic pairs, as columns; NULL for other samplers */
    double *shifts, *partials; /* of every scenario's tally */
} block_worker;

bool aj_block_code_init(aj_block_code *code, const aj_build *build, aj_error *error) {
    *code = (aj_block_code){.build = build, .isa = aj_isa_choose(error)};
    if (code->isa)
        aj_isa_describe(code->isa, code->code.device, sizeof code->code.device);
    return code->isa;
}

static size_t computed_columns(const aj_block_code *code) {
    return code->build->columns - code->build->bins;
}

static size_t partials_size(const aj_block_code *code) {
    return aj_sums_size(code->build) * code->isa->lanes;
}

static running_sums tally_of(const block_worker *worker, size_t scenario) {
    size_t columns = worker->code->build->columns;
    double *sums = worker->partials + scenario * partials_size(worker->code);
    return (running_sums){worker->shifts + scenario * columns, sums,
                          sums + columns * worker->code->isa->lanes};
}

/* The arena aligns for vectors only from 64 bytes up. */
static double *new_rows(aj_arena *arena, size_t rows, size_t width) {
    return aj_arena_alloc(arena, aj_larger(rows, 1), aj_larger(width, 8) * sizeof(double));
}

void *aj_block_open(const aj_code *code_head, const aj_task *task, aj_error *error) {
    const aj_block_code *code = (const aj_block_code *)code_head;
    size_t columns = computed_columns(code);
    block_worker made = {.code = code, .task = *task};
    size_t draws = task->stream->count, work_rows = code->work_bytes / sizeof(double) / code->width;
    made.rows = new_rows(&made.arena, draws + columns + work_rows + 1, code->width);
    if (task->stream->sampler == AJ_ANTITHETIC)
        made.first_halves = new_rows(&made.arena, columns, code->width);
    made.shifts = new_rows(&made.arena, task->scenarios, code->build->columns);
    made.partials = new_rows(&made.arena, task->scenarios, partials_size(code));
    block_worker *worker = aj_arena_alloc(&made.arena, 1, sizeof made);
    if (!worker || made.arena.failed) {
        aj_arena_free(&made.arena);
        (void)aj_fail_memory(error);
        return NULL;
    }
    *worker = made;
    return worker;
}

void aj_block_close(void *worker) {
    if (worker) {
        aj_arena arena = ((block_worker *)worker)->arena; /* which holds the worker too */
        aj_arena_free(&arena);
    }
}

/* Lays out a block for up to `paths` paths. */
static aj_block next_block(const block_worker *worker, size_t paths) {
    const aj_block_code *code = worker->code;
    size_t width = code->width;
    while (code->narrows && width > 8 && width / 2 >= paths)
        width /= 2;
    double *columns = worker->rows + worker->task.stream->count * width;
    return (aj_block){.draws = worker->rows,
                      .columns = columns,
                      .work = columns + computed_columns(code) * width,
                      .width = width,
                      .live = paths};
}

static void enter_scenario(const block_worker *worker, aj_block *block, size_t scenario) {
    const aj_block_code *code = worker->code;
    if (code->build->table_size)
        block->table = worker->task.tables + scenario * code->build->table_size;
    block->bins = tally_of(worker, scenario).sums + computed_columns(code) * code->isa->lanes;
}

/* Leaves a sample in each lane of the block's columns. */
static void run_scenario(const block_worker *worker, aj_block block, size_t scenario) {
    const aj_block_code *code = worker->code;
    enter_scenario(worker, &block, scenario);
    code->run(code, &block);
    if (!worker->first_halves)
        return;
    size_t size = computed_columns(code) * block.width;
    memcpy(worker->first_halves, block.columns, size * sizeof(double));
    code->isa->mirror(worker->task.stream, block.width, worker->rows);
    code->run(code, &block);
    code->isa->average(block.columns, worker->first_halves, size);
    if (scenario + 1 < worker->task.scenarios) /* mirroring is exact, so this restores them */
        code->isa->mirror(worker->task.stream, block.width, worker->rows);
}

/* Adds the live lanes. The rest may hold anything, so they are made to add nothing. */
static void add_block(const aj_block_code *code, const aj_block *block, running_sums tally,
                      bool is_first) {
    size_t width = block->width, live = block->live;
    size_t columns = computed_columns(code), values = code->build->values;
    for (size_t c = 0; is_first && c < columns; c++)
        tally.shifts[c] = block->columns[c * width];
    for (size_t c = 0; live < width && c < columns; c++)
        for (size_t lane = live; lane < width; lane++)
            block->columns[c * width + lane] = tally.shifts[c];
    const aj_isa *isa = code->isa;
    isa->accumulate(block->columns, values, width, tally.shifts, tally.sums, tally.squares);
    isa->accumulate(block->columns + values * width, columns - values, width, tally.shifts + values,
                    tally.sums + values * isa->lanes, NULL);
}

static double across_lanes(const double *partials, size_t row, size_t lanes) {
    double sum = 0;
    for (size_t lane = 0; lane < lanes; lane++)
        sum += partials[row * lanes + lane];
    return sum;
}

static void report(const block_worker *worker, running_sums tally, size_t samples, double *sums) {
    const aj_block_code *code = worker->code;
    size_t columns = code->build->columns, lanes = code->isa->lanes;
    size_t paths = worker->first_halves ? 2 * samples : samples;
    for (size_t c = computed_columns(code); c < columns; c++)
        sums[c] = across_lanes(tally.sums, c, lanes) / paths;
    for (size_t c = 0; c < computed_columns(code); c++) {
        double sum = across_lanes(tally.sums, c, lanes), offset = sum / samples;
        sums[c] = tally.shifts[c] + offset;
        if (c < code->build->values) {
            double deviations = across_lanes(tally.squares, c, lanes) - sum * offset;
            sums[columns + c] = deviations < 0 ? 0 : deviations;
        }
    }
}

static void sum_chunk(const block_worker *worker, const aj_chunk *chunk, double *sums) {
    const aj_block_code *code = worker->code;
    const aj_stream *stream = worker->task.stream;
    size_t scenarios = worker->task.scenarios;
    memset(worker->partials, 0, scenarios * partials_size(code) * sizeof(double));
    for (size_t done = 0; done < chunk->count; done += code->width) {
        aj_block block = next_block(worker, chunk->count - done);
        code->isa->draw(stream, chunk->scramble, chunk->first + done, block.width, worker->rows);
        for (size_t s = 0; s < scenarios; s++) {
            run_scenario(worker, block, s);
            add_block(code, &block, tally_of(worker, s), done == 0);
        }
    }
    for (size_t s = 0; s < scenarios; s++)
        report(worker, tally_of(worker, s), chunk->count, sums + s * aj_sums_size(code->build));
}

bool aj_block_sum(void *worker, const aj_chunk *chunks, size_t count, double *sums,
                  aj_error *error) {
    (void)error;
    const block_worker *self = worker;
    size_t stride = self->task.scenarios * aj_sums_size(self->code->build);
    for (size_t i = 0; i < count; i++)
        sum_chunk(self, &chunks[i], sums + i * stride);
    return true;
}

/* Runs the block, and copies each live lane's values to every `step`th place. */
static void run_and_copy(const aj_block_code *code, const aj_block *block, double *values,
                         size_t stride, size_t step) {
    size_t live = aj_smaller(block->live, block->width);
    code->run(code, block);
    for (size_t v = 0; v < code->build->values; v++) {
        const double *from = block->columns + v * block->width;
        if (step == 1)
            memcpy(values + v * stride, from, live * sizeof *from);
        for (size_t lane = 0; step > 1 && lane < live; lane++)
            values[v * stride + lane * step] = from[lane];
    }
}

static void copy_rows(const block_worker *self, const aj_chunk *chunk, double *values,
                      size_t stride) {
    const aj_block_code *code = self->code;
    const aj_stream *stream = self->task.stream;
    size_t step = aj_paths_per_sample(stream->sampler);
    for (size_t done = 0; done < chunk->count; done += code->width) {
        aj_block block = next_block(self, chunk->count - done);
        enter_scenario(self, &block, 0);
        code->isa->draw(stream, chunk->scramble, chunk->first + done, block.width, self->rows);
        run_and_copy(code, &block, values + done * step, stride, step);
        if (stream->sampler != AJ_ANTITHETIC)
            continue;
        code->isa->mirror(stream, block.width, self->rows);
        run_and_copy(code, &block, values + done * step + 1, stride, step);
    }
}

bool aj_block_rows(void *worker, const aj_chunk *chunks, size_t count, double *values,
                   size_t stride, aj_error *error) {
    (void)error;
    const block_worker *self = worker;
    for (size_t i = 0; i < count; i++)
        copy_rows(self, &chunks[i], values + i * self->code->build->values * stride, stride);
    return true;
}
