/* Reading a saved tape, by recording it again. So the recorder numbers the draws and inputs, works
 * out what is random and enforces its limits, and no file can make a tape that a user could not. */
#include "engine/dates/civil.h"
#include "engine/tape/across.h"
#include "engine/tape/format.h"
#include "engine/tape/system.h"

#include <adjoin/ops.h>
#include <adjoin/solve.h>

/* The fewest bytes that one item of each section takes. */
enum {
    STRING_BYTES = 5,
    SITE_BYTES = 16,
    NATIVE_BYTES = STRING_BYTES + 16,
    NODE_BYTES = 6,
    OUTPUT_BYTES = STRING_BYTES + 4,
    CONST_BYTES = STRING_BYTES + 5,
    NOTE_BYTES = 12
};

enum { LAST_OPCODE_OF_VERSION_1 = 19 };

typedef struct loader {
    aj_reader in;
    aj_tape *tape;
    aj_linker link;
    AJ_VECTOR(uint8_t) depths; /* of ops, by site */
    int solves;                /* that the tape is the body of */
} loader;

static bool going(const loader *l) { return !l->in.fault && aj_tape_recording(l->tape); }

static aj_id get_below(loader *l, size_t count, const char *fault) {
    aj_id id = aj_get_u32(&l->in);
    return aj_expect(&l->in, id < count, fault) ? id : 0;
}

static aj_id get_string_id(loader *l) {
    return get_below(l, l->tape->strings.count, "a string number is out of range");
}

static aj_id get_site(loader *l) {
    return get_below(l, l->tape->sites.count, "a site number is out of range");
}

static aj_value get_value(loader *l) {
    aj_id node = get_below(l, l->tape->program.nodes.count, "a node is used before it is defined");
    return (aj_value){l->tape, NAN, node};
}

static void read_string(loader *l) {
    size_t expected = l->tape->strings.count;
    aj_id number = aj_tape_string(l->tape, aj_get_string(&l->in));
    aj_expect(&l->in, number == expected, "a string is listed twice");
}

static void read_site(loader *l) {
    aj_site site = {.file = aj_get_u32(&l->in)};
    site.line = (int32_t)aj_get_u32(&l->in);
    site.op = aj_get_u32(&l->in);
    site.caller = aj_get_u32(&l->in);
    size_t strings = l->tape->strings.count;
    bool in_op = site.op != AJ_NONE;
    bool sound =
        (site.file < strings || site.file == AJ_NONE) &&
        (in_op ? site.op < strings && site.caller < l->depths.count : site.caller == AJ_NONE);
    if (!aj_expect(&l->in, sound, "a site names a string or a caller that is out of range"))
        return;
    int depth = in_op ? l->depths.items[site.caller] + 1 : 0;
    if (aj_expect(&l->in, depth <= AJ_MAX_OP_DEPTH, "ops are nested past the limit"))
        aj_tape_allocated(l->tape,
                          aj_push(&l->tape->sites, site) && aj_push(&l->depths, (uint8_t)depth));
}

static void read_sections(loader *l);

/* NULL on failure. */
static aj_tape *read_body(loader *l) {
    loader inner = {l->in, aj_tape_new(l->tape->ops), l->link, .solves = l->solves + 1};
    if (inner.tape && aj_expect(&inner.in, inner.solves <= AJ_MAX_SOLVE_DEPTH,
                                "solves are nested past the limit"))
        read_sections(&inner);
    l->in = inner.in;
    if (aj_tape_ok(inner.tape, &l->tape->error) && going(l))
        return inner.tape;
    aj_tape_free(inner.tape);
    return NULL;
}

static void read_system(loader *l, aj_native native) {
    uint32_t unknowns = aj_get_u32(&l->in);
    aj_tape *body = going(l) ? read_body(l) : NULL;
    native.system = body ? l->link.make_system(body, unknowns, &l->tape->error) : NULL;
    if (native.system &&
        aj_expect(&l->in, native.arguments == AJ_SOLVE_GUESSES + body->inputs.count,
                  "a solve and its body differ in their inputs"))
        aj_tape_native(l->tape, &native);
    aj_system_release(native.system);
}

static void read_native(loader *l) {
    aj_native native = {.name = aj_get_string(&l->in)};
    native.version = aj_get_u32(&l->in);
    native.arguments = aj_get_u32(&l->in);
    native.results = aj_get_u32(&l->in);
    native.result = aj_get_u32(&l->in);
    if (native.results == 0 && l->in.version >= 2) {
        read_system(l, native);
        return;
    }
    bool sound = native.arguments >= 1 && native.arguments <= AJ_MAX_NATIVE_VALUES &&
                 native.result < native.results && native.results <= AJ_MAX_NATIVE_VALUES;
    if (!aj_expect(&l->in, sound, "a native op's counts are out of range") ||
        !l->link.link_native(&native, l->tape->ops, &l->tape->error))
        return;
    size_t expected = l->tape->natives.count;
    aj_expect(&l->in, aj_tape_native(l->tape, &native) == expected, "a native op is listed twice");
}

static void read_date_span(loader *l, aj_id node) {
    aj_date_span span = {.input = (aj_id)l->tape->inputs.count - 1, .node = node};
    span.recorded = span.first = (int32_t)aj_get_u32(&l->in);
    span.last = (int32_t)aj_get_u32(&l->in);
    bool sound = AJ_FIRST_DAY <= span.first && span.first <= span.last && span.last <= AJ_LAST_DAY;
    if (aj_expect(&l->in, sound, "the days of a date input are out of range") && going(l))
        aj_tape_allocated(l->tape, aj_push(&l->tape->dates, span));
}

static void read_input(loader *l, uint8_t flags) {
    const char *name = aj_get_string(&l->in);
    double value = aj_get_f64(&l->in);
    if (!going(l))
        return;
    aj_id node = aj_input(l->tape, name, value).node;
    if (flags & AJ_SAVED_DATE)
        read_date_span(l, node);
    if (flags & AJ_SAVED_EMPTY)
        aj_tape_note_empty_input(l->tape, l->tape->inputs.count - 1);
}

static void read_operands(loader *l, aj_node node) {
    aj_value few[3];
    aj_value *operands = node.count <= AJ_COUNT(few) ? few : calloc(node.count, sizeof *operands);
    for (size_t k = 0; operands && k < node.count; k++)
        operands[k] = get_value(l);
    if (aj_tape_allocated(l->tape, operands != NULL) && going(l))
        aj_record_node(l->tape, node, operands);
    if (operands != few)
        free(operands);
}

static void read_operation(loader *l, aj_opcode op) {
    aj_node node = {.op = op, .count = aj_primitives[op].operands};
    if (aj_has_message(op))
        node.immediate = get_string_id(l);
    else if (op == AJ_OP_SOLUTION)
        node.immediate = aj_get_u32(&l->in);
    read_operands(l, node);
}

/* A call or a solve. */
static void read_use_of_native(loader *l, aj_opcode op) {
    aj_id number = get_below(l, l->tape->natives.count, "a call's native op is not listed");
    if (!going(l))
        return;
    const aj_native *native = &l->tape->natives.items[number];
    if (aj_expect(&l->in, (op == AJ_OP_SOLVE) == (native->system != NULL),
                  "a call names a solve, or a solve a native op"))
        read_operands(l, (aj_node){.op = op, .count = native->arguments, .immediate = number});
}

/* A row or a fit. */
static void read_list(loader *l, aj_opcode op) {
    uint32_t count = aj_get_count(&l->in, sizeof(uint32_t));
    if (aj_expect(&l->in, count >= 1 && count <= AJ_MAX_OPERANDS,
                  "a row or a fit is empty, or past the limit of its length"))
        read_operands(l, (aj_node){.op = op, .count = count});
}

static bool is_known(const loader *l, uint8_t op) {
    if (l->in.version == 1 && op > LAST_OPCODE_OF_VERSION_1)
        return false;
    return op < AJ_OPCODE_COUNT && aj_has_trait(op, AJ_SAVED);
}

static const char UNFINISHED_FIT[] = "a fit lacks some of its coefficients";

static void read_node(loader *l) {
    uint8_t op = aj_get_u8(&l->in), flags = aj_get_u8(&l->in);
    l->tape->scope = (aj_scope){.site = get_site(l), .flags = flags & AJ_SAVED_FLAGS};
    int allowed = op == AJ_OP_SELECT ? AJ_SAVED_FLAGS : AJ_SAVED_FLAGS & ~AJ_CONTINUOUS;
    if (op == AJ_OP_INPUT && l->in.version >= 2)
        allowed |= flags & AJ_SAVED_DATE ? AJ_SAVED_DATE : AJ_SAVED_EMPTY;
    if (!aj_expect(&l->in, !(flags & ~allowed), "a node has a flag that it cannot have"))
        return;
    l->tape->scope.rule_depth = (flags & AJ_IN_RULE) != 0;
    if (!aj_expect(&l->in, is_known(l, op), "a node has an unknown opcode"))
        return;
    if (!aj_expect(&l->in, op == AJ_OP_COEFFICIENT || !aj_is_amid_fit(&l->tape->program),
                   UNFINISHED_FIT))
        return;
    switch (op) {
    case AJ_OP_CONST: aj_constant(l->tape, aj_get_f64(&l->in)); break;
    case AJ_OP_INPUT: read_input(l, flags); break;
    case AJ_OP_NORMAL: aj_normal(l->tape); break;
    case AJ_OP_UNIFORM: aj_uniform(l->tape); break;
    case AJ_OP_CALL:
    case AJ_OP_SOLVE: read_use_of_native(l, op); break;
    case AJ_OP_ROW:
    case AJ_OP_FIT:
    case AJ_OP_RULE: read_list(l, op); break;
    default: read_operation(l, op);
    }
}

static void read_output(loader *l) {
    aj_expect(&l->in, !aj_is_amid_fit(&l->tape->program), UNFINISHED_FIT);
    const char *name = aj_get_string(&l->in);
    aj_value value = get_value(l);
    if (going(l))
        aj_output(l->tape, name, value);
}

static void read_const(loader *l) { aj_get_const(&l->in, l->tape); }

static void read_note(loader *l) {
    aj_note note = {.kind = get_string_id(l)};
    note.message = get_string_id(l);
    note.site = get_site(l);
    aj_tape_allocated(l->tape, aj_push(&l->tape->notes, note));
}

static void read_section(loader *l, void (*read_item)(loader *), size_t item_bytes) {
    for (uint32_t left = aj_get_count(&l->in, item_bytes); left && going(l); left--)
        read_item(l);
    l->tape->scope = (aj_scope){0};
}

static void read_sections(loader *l) {
    aj_tape_allocated(l->tape, aj_push(&l->depths, 0));
    read_section(l, read_string, STRING_BYTES);
    read_section(l, read_site, SITE_BYTES);
    read_section(l, read_native, NATIVE_BYTES);
    read_section(l, read_node, NODE_BYTES);
    read_section(l, read_output, OUTPUT_BYTES);
    read_section(l, read_const, CONST_BYTES);
    read_section(l, read_note, NOTE_BYTES);
    if (l->in.version >= 2)
        aj_get_arrays(&l->in, l->tape);
    free(l->depths.items);
}

/* Reading stops at the tape's first error, which can make the reader fault as well. So the tape's
 * error is the one to report. */
static bool check_loaded(const loader *l, const char *name, aj_error *error) {
    aj_error cause;
    if (!aj_tape_ok(l->tape, &cause))
        return aj_fail(error, cause.status, "cannot load %s: %s", name, cause.message);
    return !l->in.fault ||
           aj_fail(error, AJ_INVALID, "%s: the saved tape is malformed: %s", name, l->in.fault);
}

aj_tape *aj_tape_read(const char *name, const void *bytes, size_t length, const aj_ops *ops,
                      aj_linker link, aj_error *error) {
    loader l = {.link = link};
    if (!aj_wire_open(&l.in, &aj_tape_envelope, name, bytes, length, error))
        return NULL;
    l.tape = aj_tape_new(ops);
    if (l.tape)
        read_sections(&l);
    aj_expect(&l.in, l.in.at == l.in.end, "bytes are left over after the last section");
    if (check_loaded(&l, name, error))
        return l.tape;
    aj_tape_free(l.tape);
    return NULL;
}
