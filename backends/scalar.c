/* The oracle: the tape as recorded, a path at a time, with libm and a reverse sweep of its own. It
 * shares no pass with the other backends, and is written to be obviously right. */
#include "backends/backend.h"

typedef struct oracle {
    aj_code code;
    const aj_build *build;
} oracle;

typedef struct worker {
    const aj_build *build;
    const aj_task *task;
    aj_id *input_nodes;
    double *draws, *values, *adjoints;
    double *sample; /* [scenario][column] */
    aj_arena arena;
} worker;

static aj_probe probe(int device) {
    (void)device;
    return (aj_probe){.available = true, .detail = "the oracle: a path at a time, with libm"};
}

static bool emit(const aj_build *build, aj_text *text, aj_error *error) {
    (void)error;
    aj_program_print(&build->tape->program, text);
    return true;
}

static aj_code *compile(const aj_build *build, aj_error *error) {
    oracle *code = malloc(sizeof *code);
    if (!code) {
        aj_fail_memory(error);
        return NULL;
    }
    *code = (oracle){.code.device = "CPU", .build = build};
    return &code->code;
}

static void release(aj_code *code) { free(code); }

static void close_worker(void *state) {
    aj_arena arena = ((worker *)state)->arena;
    aj_arena_free(&arena);
}

static void *open_worker(const aj_code *code, const aj_task *task, aj_error *error) {
    const aj_build *build = ((const oracle *)code)->build;
    const aj_program *program = &build->tape->program;
    aj_arena arena = {0};
    worker w = {.build = build,
                .task = task,
                .input_nodes = aj_arena_array(&arena, build->table_size, aj_id),
                .draws = aj_arena_array(&arena, task->stream->count, double),
                .values = aj_arena_array(&arena, program->nodes.count, double),
                .adjoints = aj_arena_array(&arena, program->nodes.count, double),
                .sample = aj_arena_array(&arena, task->scenarios * build->columns, double)};
    worker *kept = aj_arena_array(&arena, 1, worker);
    if (arena.failed) {
        aj_arena_free(&arena);
        aj_fail_memory(error);
        return NULL;
    }
    for (aj_id i = 0; i < program->nodes.count; i++)
        if (program->nodes.items[i].op == AJ_OP_INPUT)
            w.input_nodes[program->nodes.items[i].immediate] = i;
    w.arena = arena;
    *kept = w;
    return kept;
}

typedef struct partials {
    double by[3];
} partials;

static double share(double a, double b) { return a > b ? 1 : a == b ? 0.5 : 0; }

/* A zero factor is what keeps a branch not taken from poisoning a Greek. */
static double chain(double a, double b) { return a == 0 || b == 0 ? 0 : a * b; }

/* Of `y = op(a, b, c)`. A quotient's are still to be divided by b, since y / b may underflow where
 * the Greek does not. */
static partials partials_of(aj_opcode op, double y, double a, double b, double c) {
    switch (op) {
    case AJ_OP_ADD: return (partials){{1, 1}};
    case AJ_OP_SUB: return (partials){{1, -1}};
    case AJ_OP_MUL:
    case AJ_OP_CHAIN: return (partials){{b, a}};
    case AJ_OP_DIV: return (partials){{1, -y}};
    case AJ_OP_NEG: return (partials){{-1}};
    case AJ_OP_EXP: return (partials){{y}};
    case AJ_OP_LOG: return (partials){{1 / a}};
    case AJ_OP_SIN: return (partials){{cos(a)}};
    case AJ_OP_COS: return (partials){{-sin(a)}};
    case AJ_OP_ATAN: return (partials){{1 / (1 + a * a)}};
    case AJ_OP_SQRT: return (partials){{0.5 / y}};
    case AJ_OP_ABS: return (partials){{(a > 0) - (a < 0)}};
    case AJ_OP_MAX: return (partials){{share(a, b), share(b, a)}};
    case AJ_OP_MIN: return (partials){{share(b, a), share(a, b)}};
    case AJ_OP_SELECT:
    case AJ_OP_PICK: return (partials){{0, a > 0, !(a > 0)}};
    case AJ_OP_ATTACH: return (partials){{1, c}};
    case AJ_OP_REFINED: return (partials){{0, 1}};
    case AJ_OP_UNKNOWN:
    case AJ_OP_SOLVE:
    case AJ_OP_SOLUTION:
    case AJ_OP_CONST:
    case AJ_OP_INPUT:
    case AJ_OP_NORMAL:
    case AJ_OP_UNIFORM:
    case AJ_OP_STOP:
    case AJ_OP_CALL:
    case AJ_OP_REQUIRE:
    case AJ_OP_DOMAIN:
    case AJ_OP_SHARE:
    case AJ_OP_FMA:
    case AJ_OP_FMS:
    case AJ_OP_FNMA: AJ_LOOK_UP(AJ_CASE) AJ_TABLE_ACCESS(AJ_CASE) AJ_ACROSS_PATHS(AJ_CASE) break;
    }
    return (partials){{0}};
}

static void sweep_back(worker *w, aj_id output) {
    const aj_program *program = &w->build->tape->program;
    memset(w->adjoints, 0, program->nodes.count * sizeof *w->adjoints);
    w->adjoints[output] = 1;
    for (size_t i = output + 1; i--;) {
        const aj_node *node = &program->nodes.items[i];
        if (w->adjoints[i] == 0 || node->count == 0 || node->op == AJ_OP_CALL)
            continue;
        const aj_id *operands = aj_operands(program, node);
        double a = w->values[aj_operand_or_last(program, node, 0)];
        double b = w->values[aj_operand_or_last(program, node, 1)];
        double c = w->values[aj_operand_or_last(program, node, 2)];
        partials p = partials_of(node->op, w->values[i], a, b, c);
        if (node->op == AJ_OP_READ) /* straight to the entry, so the row never has an adjoint */
            w->adjoints[aj_operands(program, &program->nodes.items[operands[0]])[(size_t)b]] +=
                w->adjoints[i];
        double seed = chain(w->adjoints[i], node->op == AJ_OP_DIV ? 1 / b : 1);
        for (size_t k = 0; k < node->count && k < AJ_COUNT(p.by); k++)
            w->adjoints[operands[k]] += chain(seed, p.by[k]);
    }
}

/* Adds `weight` times the path whose draws are in hand to the sample. */
static void add_path(worker *w, double weight) {
    const aj_build *build = w->build;
    const aj_program *program = &build->tape->program;
    for (size_t s = 0; s < w->task->scenarios; s++) {
        double *values = w->sample + s * build->columns, *greeks = values + build->values;
        aj_leaves leaves = {w->task->tables + s * build->table_size, w->draws};
        aj_program_evaluate(program, leaves, w->values);
        for (size_t o = 0; o < build->values; o++)
            values[o] += weight * w->values[program->results.items[o]];
        for (size_t g = 0; g < build->greeks->count; g++) {
            const aj_pair *greek = &build->greeks->items[g];
            if (g == 0 || greek->result != greek[-1].result)
                sweep_back(w, program->results.items[greek->result]);
            greeks[g] += weight * w->adjoints[w->input_nodes[greek->input]];
        }
    }
}

static void draw(worker *w, uint32_t scramble, uint64_t number) {
    aj_stream_sample(w->task->stream, scramble, number, w->draws);
    for (size_t d = 0; d < w->task->stream->count; d++)
        w->draws[d] *= 1 + w->task->nudge;
}

static void take_sample(worker *w, uint32_t scramble, uint64_t number) {
    const aj_stream *stream = w->task->stream;
    memset(w->sample, 0, w->task->scenarios * w->build->columns * sizeof *w->sample);
    draw(w, scramble, number);
    bool paired = stream->sampler == AJ_ANTITHETIC;
    add_path(w, paired ? 0.5 : 1);
    if (paired) {
        aj_stream_mirror(stream, 1, w->draws);
        add_path(w, 0.5);
    }
}

/* Welford's update, for the `count`th sample. */
static void accumulate(const aj_build *build, const double *sample, uint32_t count, double *sums) {
    for (size_t c = 0; c < build->columns; c++) {
        double gap = sample[c] - sums[c];
        sums[c] += gap / count;
        if (c < build->values)
            sums[build->columns + c] += gap * (sample[c] - sums[c]);
    }
}

static bool sum(void *state, const aj_chunk *chunks, size_t count, double *sums, aj_error *error) {
    (void)error;
    worker *w = state;
    size_t size = aj_sums_size(w->build), scenarios = w->task->scenarios;
    memset(sums, 0, count * scenarios * size * sizeof *sums);
    for (size_t c = 0; c < count; c++)
        for (uint32_t i = 0; i < chunks[c].count; i++) {
            take_sample(w, chunks[c].scramble, chunks[c].first + i);
            for (size_t s = 0; s < scenarios; s++)
                accumulate(w->build, w->sample + s * w->build->columns, i + 1,
                           sums + (c * scenarios + s) * size);
        }
    return true;
}

static void copy_rows(worker *w, const aj_chunk *chunk, double *values, size_t stride) {
    const aj_stream *stream = w->task->stream;
    const aj_program *program = &w->build->tape->program;
    size_t per_sample = aj_paths_per_sample(stream->sampler);
    for (size_t path = 0; path < chunk->count * per_sample; path++) {
        if (path % per_sample)
            aj_stream_mirror(stream, 1, w->draws);
        else
            draw(w, chunk->scramble, chunk->first + path / per_sample);
        aj_program_evaluate(program, (aj_leaves){w->task->tables, w->draws}, w->values);
        for (size_t v = 0; v < w->build->values; v++)
            values[v * stride + path] = w->values[program->results.items[v]];
    }
}

static bool rows(void *state, const aj_chunk *chunks, size_t count, double *values, size_t stride,
                 aj_error *error) {
    (void)error;
    worker *w = state;
    for (size_t i = 0; i < count; i++)
        copy_rows(w, &chunks[i], values + i * w->build->values * stride, stride);
    return true;
}

const aj_backend aj_backend_scalar = {.name = "scalar",
                                      .is_oracle = true,
                                      .probe = probe,
                                      .emit = emit,
                                      .compile = compile,
                                      .release = release,
                                      .open = open_worker,
                                      .sum = sum,
                                      .rows = rows,
                                      .close = close_worker};
