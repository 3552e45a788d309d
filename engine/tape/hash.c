/* The tape hash. Run records hold it, so what goes into it is fixed for good. */
#include "base/digest.h"
#include "engine/tape/system.h"

static void add_node(aj_digest *d, const aj_program *program, const aj_node *node) {
    aj_digest_word(d, node->op | (uint64_t)node->count << 8);
    for (size_t k = 0; k < node->count; k++)
        aj_digest_word(d, aj_operands(program, node)[k]);
    if (node->op == AJ_OP_CONST) {
        aj_digest_word(d, aj_bits_of(program->constants.items[node->immediate]));
    } else if (node->op == AJ_OP_CALL) {
        const aj_native *native = &program->natives[node->immediate];
        aj_digest_string(d, native->name);
        aj_digest_word(d, native->version | (uint64_t)native->result << 32);
    } else if (node->op == AJ_OP_SOLVE) {
        aj_digest_string(d, program->natives[node->immediate].system->hash);
    } else if (node->op == AJ_OP_SOLUTION) {
        aj_digest_word(d, node->immediate);
    }
}

void aj_tape_hash(const aj_tape *tape, char hash[AJ_HASH_SIZE]) {
    const aj_program *program = &tape->program;
    aj_digest d;
    aj_digest_begin(&d);
    aj_digest_word(&d, program->nodes.count);
    for (size_t i = 0; i < program->nodes.count; i++)
        add_node(&d, program, &program->nodes.items[i]);
    for (size_t i = 0; i < tape->inputs.count; i++)
        aj_digest_string(&d, tape->inputs.items[i]);
    for (size_t r = 0; r < program->results.count; r++) {
        aj_digest_word(&d, program->results.items[r]);
        aj_digest_string(&d, tape->outputs.items[r]);
    }
    for (size_t i = 0; i < tape->dates.count; i++) {
        const aj_date_span *span = &tape->dates.items[i];
        aj_digest_word(&d, span->input);
        aj_digest_word(&d, (uint32_t)span->first | (uint64_t)(uint32_t)span->last << 32);
    }
    aj_digest_end(&d, hash);
}
