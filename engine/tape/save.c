/* Writing a saved tape. */
#include "base/file.h"
#include "engine/tape/format.h"
#include "engine/tape/system.h"

#include <adjoin/save.h>

/* As in PNG: no text starts with the first byte, and a transfer as text changes the last four. */
const aj_envelope aj_tape_envelope = {"saved tape", "\211AJT\r\n\032\n", 2};

bool aj_is_saved_tape(const void *bytes, size_t length) {
    const char *start = bytes, *signature = aj_tape_envelope.signature;
    return (length > 0 && start[0] == signature[0]) ||
           (length >= AJ_SIGNATURE_SIZE &&
            memcmp(start + 1, signature + 1, AJ_SIGNATURE_SIZE - 1) == 0);
}

static void put_count(aj_text *out, size_t count) { aj_put_u32(out, (uint32_t)count); }

static void put_strings(aj_text *out, const aj_tape *tape) {
    put_count(out, tape->strings.count);
    for (size_t i = 0; i < tape->strings.count; i++)
        aj_put_string(out, tape->strings.items[i]);
}

static void put_sites(aj_text *out, const aj_tape *tape) {
    put_count(out, tape->sites.count - 1);
    for (size_t i = 1; i < tape->sites.count; i++) {
        const aj_site *site = &tape->sites.items[i];
        aj_put_u32(out, site->file);
        aj_put_u32(out, (uint32_t)site->line);
        aj_put_u32(out, site->op);
        aj_put_u32(out, site->caller);
    }
}

static void put_sections(aj_text *out, const aj_tape *tape);

static void put_natives(aj_text *out, const aj_tape *tape) {
    put_count(out, tape->natives.count);
    for (size_t i = 0; i < tape->natives.count; i++) {
        const aj_native *native = &tape->natives.items[i];
        aj_put_string(out, native->name);
        aj_put_u32(out, native->version);
        aj_put_u32(out, native->arguments);
        aj_put_u32(out, native->results);
        aj_put_u32(out, native->result);
        if (native->system) {
            put_count(out, native->system->unknowns);
            put_sections(out, native->system->body);
        }
    }
}

static void put_input(aj_text *out, const aj_tape *tape, size_t input) {
    const aj_date_span *span = aj_tape_date_span(tape, input);
    aj_put_string(out, tape->inputs.items[input]);
    aj_put_f64(out, tape->input_values.items[input]);
    if (span) {
        aj_put_u32(out, (uint32_t)span->first);
        aj_put_u32(out, (uint32_t)span->last);
    }
}

static uint8_t input_flags(const aj_tape *tape, size_t input) {
    return (aj_tape_input_is_date(tape, input) ? AJ_SAVED_DATE : 0) |
           (aj_tape_input_is_empty(tape, input) ? AJ_SAVED_EMPTY : 0);
}

static void put_node(aj_text *out, const aj_tape *tape, const aj_node *node) {
    uint8_t own_flags = node->op == AJ_OP_INPUT ? input_flags(tape, node->immediate) : 0;
    aj_put_u8(out, node->op);
    aj_put_u8(out, (node->flags & AJ_SAVED_FLAGS) | own_flags);
    aj_put_u32(out, node->site);
    if (node->op == AJ_OP_CONST) {
        aj_put_f64(out, tape->program.constants.items[node->immediate]);
    } else if (node->op == AJ_OP_INPUT) {
        put_input(out, tape, node->immediate);
    } else if (aj_has_native(node->op) || aj_has_message(node->op) || node->op == AJ_OP_SOLUTION) {
        aj_put_u32(out, node->immediate);
    } else if (aj_has_trait(node->op, AJ_VARIADIC)) {
        put_count(out, node->count);
    }
    for (size_t k = 0; k < node->count; k++)
        aj_put_u32(out, aj_operands(&tape->program, node)[k]);
}

static void put_nodes(aj_text *out, const aj_tape *tape) {
    put_count(out, tape->program.nodes.count);
    for (size_t i = 0; i < tape->program.nodes.count; i++)
        put_node(out, tape, &tape->program.nodes.items[i]);
}

static void put_outputs(aj_text *out, const aj_tape *tape) {
    put_count(out, tape->outputs.count);
    for (size_t i = 0; i < tape->outputs.count; i++) {
        aj_put_string(out, tape->outputs.items[i]);
        aj_put_u32(out, tape->program.results.items[i]);
    }
}

static void put_consts(aj_text *out, const aj_tape *tape) {
    put_count(out, tape->consts.count);
    for (size_t i = 0; i < tape->consts.count; i++)
        aj_put_const(out, tape, i);
}

static void put_notes(aj_text *out, const aj_tape *tape) {
    put_count(out, tape->notes.count);
    for (size_t i = 0; i < tape->notes.count; i++) {
        aj_put_u32(out, tape->notes.items[i].kind);
        aj_put_u32(out, tape->notes.items[i].message);
        aj_put_u32(out, tape->notes.items[i].site);
    }
}

static void put_sections(aj_text *out, const aj_tape *tape) {
    put_strings(out, tape);
    put_sites(out, tape);
    put_natives(out, tape);
    put_nodes(out, tape);
    put_outputs(out, tape);
    put_consts(out, tape);
    put_notes(out, tape);
    aj_put_arrays(out, tape);
}

char *aj_tape_save_bytes(const aj_tape *tape, size_t *length, aj_error *error) {
    if (!aj_tape_ok(tape, error))
        return NULL;
    aj_text out = {0};
    aj_wire_begin(&out, &aj_tape_envelope);
    put_sections(&out, tape);
    if (out.length + AJ_ENVELOPE_TAIL <= AJ_MAX_TAPE_BYTES)
        return aj_wire_seal(&out, length, error);
    aj_text_free(&out);
    aj_error_set(error, AJ_INVALID, "the saved tape would be past the limit of %d bytes",
                 AJ_MAX_TAPE_BYTES);
    return NULL;
}

bool aj_tape_save(const aj_tape *tape, const char *path, aj_error *error) {
    size_t length = 0;
    char *bytes = aj_tape_save_bytes(tape, &length, error);
    bool ok = bytes && aj_file_write(path, bytes, length, 0666, error);
    free(bytes);
    return ok;
}
