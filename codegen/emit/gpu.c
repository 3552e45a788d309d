/* Assembles a GPU kernel: its settings, the preludes, the native ops and the rolled program. */
#include "codegen/emit/gpu.h"

static const char math_prelude[] = {
#include "codegen/emit/gpu_math.prelude.inc"
};
static const char thread_prelude[] = {
#include "codegen/emit/gpu_thread.prelude.inc"
};
static const char lookup_prelude[] = {
#include "codegen/emit/gpu_lookup.prelude.inc"
};
static const char passes_prelude[] = {
#include "codegen/emit/gpu_passes.prelude.inc"
};

enum {
    /* A private array is reserved for every thread that could be resident, and slow to compile. */
    MOST_PRIVATE_SLOTS = 32,
    /* lavapipe makes a loop of each use of a buffer, and compiles loops in quadratic time. */
    MOST_PRIVATE_SLOTS_IN_SOFTWARE = 1024,
    /* Inlining more than these is what makes compiling slow. */
    MOST_INLINE_DRAWS = 24,
    MOST_DRAWS_IN_A_SHADER = 8,
    MOST_INLINE_FUNCTIONS = 32,
    MOST_INLINE_INSTRUCTIONS = 3000,
    /* Making a draw again costs about as much as storing it and loading it back. */
    MOST_USES_PER_DRAW = 3,
    DRAW_COST = 60,
    FUNCTION_COST = 20
};

/* How much of something is printed, and how much of it a path runs. */
typedef struct amount {
    size_t printed, run;
} amount;

typedef struct contents {
    amount instructions, functions, draws, deposits;
} contents;

static void count(amount *total, size_t times) {
    total->printed++;
    total->run += times;
}

static contents count_contents(const aj_rolled *rolled) {
    contents c = {0};
    for (size_t b = 0; b < rolled->bodies.count; b++) {
        const aj_body *body = &rolled->bodies.items[b];
        for (size_t f = 0; f < body->fetches.count; f++) {
            const aj_fetch *fetch = &body->fetches.items[f];
            if (fetch->space == AJ_NORMALS || fetch->space == AJ_UNIFORMS)
                count(&c.draws, fetch->each_trip ? body->trips : body->runs);
        }
        for (size_t i = 0; i < body->instructions.count; i++) {
            aj_opcode op = body->instructions.items[i].op;
            count(&c.instructions, body->trips);
            if (op == AJ_OP_DEPOSIT)
                count(&c.deposits, body->trips);
            if (aj_is_function(op) || op == AJ_OP_SEARCH || op == AJ_OP_CALL)
                count(&c.functions, body->trips);
        }
    }
    return c;
}

static void emit_settings(const aj_rolled *rolled, aj_gpu_target target, const contents *c,
                          bool needs_draws, aj_text *text) {
    size_t most_private = target.is_software ? MOST_PRIVATE_SLOTS_IN_SOFTWARE : MOST_PRIVATE_SLOTS;
    const struct {
        const char *name;
        size_t value;
    } settings[] = {{"FP32", target.fp32},
                    {"LACKS_FP64", target.lacks_fp64},
                    {"KEEPS_SPECIALS", target.keeps_specials},
                    {"DIVIDES_EXACTLY", target.divides_exactly},
                    {"IN_SOFTWARE", target.is_software},
                    {"GROUP", AJ_GPU_GROUP},
                    {"FIRST_KEY", AJ_GPU_KEYS},
                    {"FIRST_DIRECTION", AJ_GPU_DIRECTIONS},
                    {"DIMENSION_WORDS", AJ_GPU_DIMENSION_WORDS},
                    {"PATHS_PASS", AJ_RUN_PATHS},
                    {"STORED_PATHS_PASS", AJ_RUN_STORED_PATHS},
                    {"PRIVATE_SLOTS", rolled->slots <= most_private ? rolled->slots : 0},
                    {"IN_SEGMENTS", rolled->segments.count > 1},
                    {"NEEDS_DRAWS", needs_draws},
                    {"HAS_BINS", c->deposits.run > 0},
                    {"MANY_DRAWS", c->draws.printed > MOST_INLINE_DRAWS},
                    {"MANY_FUNCTIONS", c->functions.printed > MOST_INLINE_FUNCTIONS},
                    {"MANY_INSTRUCTIONS", c->instructions.printed > MOST_INLINE_INSTRUCTIONS}};
    aj_text_printf(
        text,
        "%s// An Adjoin kernel in %s. Each thread runs one path, by following a schedule "
        "that says\n// which body to run, for how many trips, and at which addresses.\n\n",
        target.language->heading, target.language->name);
    for (size_t i = 0; i < AJ_COUNT(settings); i++)
        aj_text_printf(text, "#define %s %zu\n", settings[i].name, settings[i].value);
}

/* What the host and the kernel must agree on is spelt from the host's own macros. */
static void emit_shared_macros(aj_text *text) {
    aj_text_add(text, "#define LAUNCH_FIELDS " AJ_SPELL(AJ_LAUNCH_FIELDS) "\n");
    aj_text_add(text, "#define SCRAMBLE(x, keys) " AJ_SPELL(AJ_SCRAMBLE(x, keys)) "\n");
    aj_text_add(text, "#define EACH_PASS(X)");
#define LIST(NAME, function) aj_text_printf(text, " X(%d, " #function ")", AJ_##NAME);
    AJ_GPU_EACH_PASS(LIST)
    aj_text_add(text, "\n");
}

/* In a prelude, a literal that ends in R is a real. GLSL cannot paste a suffix on with a macro. */
static void emit_prelude(const char *prelude, const aj_dialect *dialect, aj_text *text) {
    aj_text_add(text, "\n");
    for (const char *mark; (mark = strchr(prelude, 'R')); prelude = mark + 1) {
        bool is_suffix = mark > prelude && mark[-1] >= '0' && mark[-1] <= '9';
        aj_text_bytes(text, prelude, (size_t)(mark - prelude));
        aj_text_add(text, is_suffix ? dialect->literal_suffix : "R");
    }
    aj_text_add(text, prelude);
}

/* A search has no loop, but as many halvings in a row as the longest row needs. */
static void emit_look_up(const aj_program *program, const aj_dialect *dialect, aj_text *text) {
    size_t longest = 0;
    for (size_t i = 0; i < program->nodes.count; i++) {
        const aj_node *node = &program->nodes.items[i];
        if (node->op != AJ_OP_SEARCH)
            continue;
        const aj_node *length = &program->nodes.items[aj_operands(program, node)[2]];
        longest = aj_larger(longest, (size_t)program->constants.items[length->immediate]);
    }
    aj_text_add(text, "\n#define EACH_HALVING");
    for (size_t left = longest; left > 1; left -= left / 2)
        aj_text_add(text, " HALVE");
    aj_text_add(text, "\n");
    emit_prelude(lookup_prelude, dialect, text);
}

static void emit_native_wrapper(const aj_native *native, size_t number, aj_text *text) {
    aj_text_printf(text, "\nSOMETIMES_INLINE real native_%zu(", number);
    for (uint32_t k = 0; k < native->arguments; k++)
        aj_text_printf(text, "%sreal x%u", k ? ", " : "", k);
    aj_text_printf(text, ") {\n    real arguments[%zu], results[%u];\n",
                   aj_larger(native->arguments, 1), native->results);
    for (uint32_t k = 0; k < native->arguments; k++)
        aj_text_printf(text, "    arguments[%u] = x%u;\n", k, k);
    aj_text_printf(text, "    op_%s(arguments, results);\n    return results[%u];\n}\n",
                   native->name, native->result);
}

/* Each result of an op is a native of its own, but they share the source. */
static bool is_first_of_its_op(const aj_rolled *rolled, const aj_gpu_language *language, size_t n) {
    const aj_native *natives = rolled->program->natives;
    for (size_t earlier = 0; earlier < n; earlier++) {
        const char *source = language->source_of(&natives[earlier]);
        if (source && strcmp(source, language->source_of(&natives[n])) == 0 &&
            aj_rolled_calls(rolled, earlier))
            return false;
    }
    return true;
}

static bool emit_natives(const aj_rolled *rolled, size_t natives, const aj_gpu_language *language,
                         aj_text *text, aj_error *error) {
    for (size_t n = 0; n < natives; n++) {
        const aj_native *native = &rolled->program->natives[n];
        if (!aj_rolled_calls(rolled, n))
            continue;
        if (!language->source_of(native))
            return aj_fail(
                error, AJ_UNAVAILABLE,
                "the native op '%s' brings no %s source, so it cannot run on this backend",
                native->name, language->name);
        if (is_first_of_its_op(rolled, language, n))
            aj_text_printf(text, "\n%s\n", language->source_of(native));
        emit_native_wrapper(native, n, text);
    }
    return true;
}

bool aj_emit_gpu(const aj_rolled *rolled, const aj_tape *tape, aj_gpu_target target,
                 aj_gpu_traits *traits, aj_text *text, aj_error *error) {
    const aj_gpu_language *language = target.language;
    aj_dialect dialect = {language->declare,
                          "aj_",
                          target.fp32 ? language->suffix32 : language->suffix64,
                          target.fp32,
                          .specialises = true,
                          .calls_div = true};
    contents c = count_contents(rolled);
    *traits = (aj_gpu_traits){
        .needs_draws = c.draws.run > MOST_USES_PER_DRAW * tape->draws.count ||
                       (language->inlines_everything && c.draws.printed > MOST_DRAWS_IN_A_SHADER),
        .cost = (double)(c.instructions.run + FUNCTION_COST * c.functions.run +
                         DRAW_COST * c.draws.run),
        .deposits = c.deposits.run};
    emit_settings(rolled, target, &c, traits->needs_draws, text);
    emit_shared_macros(text);
    emit_prelude(language->prelude, &dialect, text);
    emit_prelude(math_prelude, &dialect, text);
    if (language->functions)
        emit_prelude(language->functions, &dialect, text);
    if (!emit_natives(rolled, tape->natives.count, language, text, error))
        return false;
    emit_prelude(thread_prelude, &dialect, text);
    emit_look_up(rolled->program, &dialect, text);
    aj_emit_rolled(rolled, &dialect, text);
    emit_prelude(passes_prelude, &dialect, text);
    return !text->failed || aj_fail_memory(error);
}
