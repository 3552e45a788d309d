#include "codegen/emit/vector.h"

static const char types[] = {
#include "codegen/emit/vector_types.prelude.inc"
};
static const char math[] = {
#include "codegen/emit/vector_math.prelude.inc"
};
static const char lookup[] = {
#include "codegen/emit/vector_lookup.prelude.inc"
};
static const char machine[] = {
#include "codegen/emit/vector.prelude.inc"
};

typedef struct vector_dialect {
    aj_dialect dialect;
    aj_vector_shape shape;
    size_t work; /* instructions per path */
} vector_dialect;

/* A fused instruction needs the registers of the two that it stands for. */
static size_t size_of(const aj_body *body) {
    size_t size = body->instructions.count;
    for (size_t i = 0; i < body->instructions.count; i++) {
        aj_opcode op = body->instructions.items[i].op;
        size += op == AJ_OP_FMA || op == AJ_OP_FMS || op == AJ_OP_FNMA;
    }
    return size;
}

/* More ways hide latency, and cost registers and compile time, so only busy bodies get them. */
static unsigned ways(const aj_dialect *dialect, const aj_rolled *rolled, const aj_body *body) {
    (void)rolled;
    const vector_dialect *d = (const vector_dialect *)dialect;
    size_t size = size_of(body);
    if (body->instructions.count > 1 && (body->trips < 8 || body->trips * size * 20 < d->work))
        return 1;
    /* With AVX-512's 32 registers, two ways that fit in them beat four that do not. */
    bool is_short_of_registers = d->shape.bytes == 64 && 4 * body->carries.count >= 32;
    size_t most = size <= 32 && !is_short_of_registers ? 4 : size <= 200 ? 2 : 1;
    return (unsigned)aj_smaller(d->shape.vectors, most);
}

/* Each function that the prelude does not define is SLEEF's. */
static void emit_functions(aj_text *text) {
    for (int op = 0; op < AJ_OPCODE_COUNT; op++) {
        const char *name = aj_primitives[op].name;
        if (aj_is_function(op))
            aj_text_printf(text, "#ifndef v_%s\n#define v_%s m->functions[%d]\n#endif\n", name,
                           name, op);
    }
}

static vector_dialect dialect_for(const aj_rolled *rolled, aj_vector_shape shape) {
    vector_dialect d = {{"real", "v_", shape.fp32 ? "f" : "", shape.fp32, .ways = ways}, shape, 0};
    for (size_t b = 0; b < rolled->bodies.count; b++)
        d.work += rolled->bodies.items[b].trips * size_of(&rolled->bodies.items[b]);
    return d;
}

aj_vector_size aj_vector_measure(const aj_rolled *rolled, aj_vector_shape shape) {
    vector_dialect d = dialect_for(rolled, shape);
    aj_vector_size size = {0};
    for (size_t b = 0; b < rolled->bodies.count; b++) {
        const aj_body *body = &rolled->bodies.items[b];
        unsigned in_flight = ways(&d.dialect, rolled, body);
        size.in_source += size_of(body) * in_flight;
        *(in_flight > 1 ? &size.interleaved : &size.alone) += size_of(body) * body->trips;
    }
    return size;
}

void aj_emit_vector(const aj_rolled *rolled, size_t natives, aj_vector_shape shape, aj_text *text) {
    vector_dialect d = dialect_for(rolled, shape);
    aj_text_printf(text, "#define FP32 %d\n#define VECTOR_BYTES %zu\n#define VECTORS %zu\n",
                   shape.fp32, shape.bytes, shape.vectors);
    aj_text_printf(text, "#define OPCODE_log %d\n\n", AJ_OP_LOG);
    aj_text_printf(text, "%s\n%s\n%s\n%s\n", types, math, lookup, machine);
    emit_functions(text);
    for (size_t n = 0; n < natives; n++)
        if (aj_rolled_calls(rolled, n))
            aj_text_printf(text,
                           "#define native_%zu(...) call(m, %zu, %u, (real[]){__VA_ARGS__})\n", n,
                           n, rolled->program->natives[n].arguments);
    aj_emit_rolled(rolled, &d.dialect, text);
}
