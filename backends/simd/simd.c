/* The rolled program as vector C, built by the system's compiler and loaded. */
#include "backends/cache.h"
#include "backends/cpu/block.h"
#include "backends/cpu/isa.h"
#include "backends/simd/compiler.h"
#include "codegen/emit/vector.h"

#include <dlfcn.h>

enum { NARROWEST_BLOCK = 8, WIDEST_BLOCK = 128, LARGEST_VECTOR = 64, FIRST_LEVEL_CACHE = 32 << 10 };
enum { LARGE_WORKSPACE = 64 << 20, MOST_FLAGS = 32, FEW_RUNS = 100 };

typedef struct simd_code {
    aj_block_code block;
    aj_rolled rolled;
    aj_vector_shape shape;
    void *library;
    void (*kernel)(const aj_vector_machine *machine);
} simd_code;

static aj_probe probe(int device) {
    (void)device;
    aj_compiler compiler;
    aj_block_code code;
    aj_error why;
    if (!aj_block_code_init(&code, &(aj_build){0}, &why) || !aj_compiler_find(&compiler, &why))
        return aj_probe_refusal(&why);
    aj_probe result = {.available = true};
    aj_format(result.detail, sizeof result.detail, "%s, with %s", code.code.device, compiler.path);
    return result;
}

/* Whether most of the program is in runs of one instruction: see codegen/roll/roll.c. */
static bool is_interpreted(const aj_rolled *rolled) {
    return rolled->runs > FEW_RUNS && 4 * rolled->runs > rolled->program->nodes.count;
}

/* Four vectors hide latency. Where the program is interpreted, eight halve the dispatching. A
 * small kernel takes as many as stay in the cache, since each block has a cost of its own. */
static aj_vector_shape shape_for(const simd_code *code) {
    const aj_rolled *rolled = &code->rolled;
    aj_vector_shape shape = {.bytes = code->block.isa->lanes * sizeof(double),
                             .vectors = is_interpreted(rolled) ? 8 : 4,
                             .fp32 = code->block.build->precision == AJ_FP32};
    const aj_build *build = code->block.build;
    size_t rows = rolled->slots + build->tape->draws.count + build->columns;
    while (2 * rows * shape.vectors * shape.bytes <= FIRST_LEVEL_CACHE &&
           aj_vector_paths(shape) < WIDEST_BLOCK)
        shape.vectors *= 2;
    while (rolled->slots * shape.vectors * shape.bytes > LARGE_WORKSPACE &&
           aj_vector_paths(shape) / 2 >= NARROWEST_BLOCK)
        shape.vectors /= 2;
    return shape;
}

/* Seconds on one machine, fitted to the samples: see "auto" in docs/architecture.md. */
static const double STARTING = 0.06, PLANNING = 6e-7, COMPILING = 1e-3;
static const double SAVING = 7e-11, WAITING = 5e-11, DISPATCHING = 4e-10;

static double gain_of_rolled(const simd_code *code, double paths) {
    aj_vector_size size = aj_vector_measure(&code->rolled, shape_for(code));
    double per_path = SAVING * (double)size.interleaved - WAITING * (double)size.alone -
                      DISPATCHING * (double)code->rolled.runs;
    return paths * per_path - COMPILING * (double)size.in_source;
}

/* A job that is too short to gain, however well it rolls, does not pay for rolling. */
static double gain(const aj_build *build, double paths) {
    double fixed = STARTING + PLANNING * (double)build->tape->program.nodes.count;
    double at_best = SAVING * paths * (double)build->program->nodes.count;
    if (at_best <= fixed)
        return at_best - fixed;
    simd_code code = {0};
    bool ok =
        aj_block_code_init(&code.block, build, NULL) && aj_roll(build->program, 0, &code.rolled);
    double net = ok ? gain_of_rolled(&code, paths) - fixed : -INFINITY;
    aj_rolled_free(&code.rolled);
    return net;
}

static bool generate(simd_code *code, const aj_build *build, aj_text *source, aj_error *error) {
    if (!aj_block_code_init(&code->block, build, error))
        return false;
    if (!aj_roll(build->program, 0, &code->rolled))
        return aj_fail_memory(error);
    code->shape = shape_for(code);
    aj_emit_vector(&code->rolled, build->tape->natives.count, code->shape, source);
    return !source->failed || aj_fail_memory(error);
}

static bool emit(const aj_build *build, aj_text *text, aj_error *error) {
    simd_code code = {0};
    bool ok = generate(&code, build, text, error);
    aj_rolled_free(&code.rolled);
    return ok;
}

static double call_native(const aj_native *natives, uint32_t native, const double *arguments) {
    return aj_native_value(&natives[native], arguments);
}

static void mark_live_lanes(const simd_code *code, const aj_block *block, char *lanes) {
    size_t bytes = code->shape.vectors * code->shape.bytes;
    size_t live = aj_smaller(block->live, block->width) * (bytes / block->width);
    memset(lanes, 0xFF, live);
    memset(lanes + live, 0, bytes - live);
}

static void run(const aj_block_code *block_code, const aj_block *block) {
    const simd_code *code = (const simd_code *)block_code;
    const aj_program *program = code->rolled.program;
    _Alignas(LARGEST_VECTOR) char live_lanes[WIDEST_BLOCK * sizeof(double)];
    if (block_code->build->bins)
        mark_live_lanes(code, block, live_lanes);
    code->kernel(&(aj_vector_machine){.schedule = code->rolled.schedule.items,
                                      .table = block->table,
                                      .constants = program->constants.items,
                                      .draws = block->draws,
                                      .work = block->work,
                                      .columns = block->columns,
                                      .column_count = program->results.count,
                                      .functions = code->shape.fp32 ? block_code->isa->functions32
                                                                    : block_code->isa->functions64,
                                      .call = call_native,
                                      .natives = program->natives,
                                      .bins = block->bins,
                                      .live_lanes = live_lanes});
}

static void gather_flags(const aj_compiler *compiler, const aj_isa *isa,
                         const char *flags[MOST_FLAGS]) {
    static const char *const common[] = {"-O2",
                                         "-ffp-contract=off",
                                         "-fno-math-errno",
                                         "-fno-stack-protector",
                                         "-fno-asynchronous-unwind-tables",
                                         "-w",
                                         "-pipe",
                                         "-fPIC",
                                         "-shared",
                                         "-nostdlib"};
    size_t count = AJ_COUNT(common);
    memcpy(flags, common, sizeof common);
    /* GCC's combining of instructions takes half its time here, and gains nothing under AVX-512.
     * Under AVX2 it gains a few percent, all from pairs, which are the quickest to try. */
    if (compiler->is_gcc)
        flags[count++] = isa->lanes == 4 ? "--param=max-combine-insns=2" : "-fdisable-rtl-combine";
    for (const char *const *flag = isa->flags; *flag && count + 1 < MOST_FLAGS; flag++)
        flags[count++] = *flag;
    flags[count] = NULL;
}

static bool load(simd_code *code, const aj_text *object, aj_error *error) {
    code->library = aj_object_load(object, code, error);
    if (!code->library)
        return false;
    *(void **)&code->kernel = dlsym(code->library, "adjoin_kernel");
    const char *version = dlsym(code->library, "adjoin_compiler");
    if (!code->kernel || !version)
        return aj_fail(error, AJ_UNAVAILABLE, "what the C compiler made has no kernel in it");
    aj_format(code->block.code.compiler, sizeof code->block.code.compiler, "%s", version);
    return true;
}

static bool build_and_load(simd_code *code, const aj_compiler *compiler, const aj_text *source,
                           aj_error *error) {
    const char *flags[MOST_FLAGS];
    gather_flags(compiler, code->block.isa, flags);
    aj_text key = {0}, object = {0};
    aj_text_printf(&key, "simd\n%s\n%s\n%s\n", code->block.code.device, compiler->path,
                   compiler->stamp);
    for (const char **flag = flags; *flag; flag++)
        aj_text_printf(&key, "%s\n", *flag);
    aj_text_bytes(&key, source->data, source->length);
    bool cached = aj_cache_load(&key, &object);
    bool ok = (cached || aj_compiler_run(compiler, flags, source, &object, error)) &&
              load(code, &object, error);
    if (ok && !cached)
        aj_cache_store(&key, &object);
    aj_text_free(&key);
    aj_text_free(&object);
    return ok;
}

static void release(aj_code *base) {
    simd_code *code = (simd_code *)base;
    if (code && code->library)
        dlclose(code->library);
    if (code)
        aj_rolled_free(&code->rolled);
    free(code);
}

static aj_code *compile(const aj_build *build, aj_error *error) {
    simd_code *code = calloc(1, sizeof *code);
    aj_compiler compiler;
    aj_text source = {0};
    bool ok = (code || aj_fail_memory(error)) && aj_compiler_find(&compiler, error) &&
              generate(code, build, &source, error) &&
              build_and_load(code, &compiler, &source, error);
    aj_text_free(&source);
    if (!ok) {
        release((aj_code *)code);
        return NULL;
    }
    code->block.width = aj_vector_paths(code->shape);
    code->block.work_bytes = code->rolled.slots * code->shape.vectors * code->shape.bytes;
    code->block.run = run;
    return &code->block.code;
}

const aj_backend aj_backend_simd = {
    .name = "simd",
    .has_fp32 = true,
    .target = {.storage_penalty = 1.25, .most_kept = 1 << 17, .most_columns = 512, .fuses = true},
    .probe = probe,
    .emit = emit,
    .compile = compile,
    .release = release,
    .gain = gain,
    .open = aj_block_open,
    .sum = aj_block_sum,
    .rows = aj_block_rows,
    .close = aj_block_close};
