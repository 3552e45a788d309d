/* The tape hash. Run records hold it, so what goes into it is fixed for good. */
#include "engine/tape/tape.h"

#define XXH_STATIC_LINKING_ONLY /* for a state on the stack */
#include <xxhash.h>

#include <endian.h>
#include <inttypes.h>

/* Little-endian words, gathered so that the hash sees few, long updates. */
typedef struct digest {
    XXH3_state_t state;
    uint64_t words[512];
    size_t count;
} digest;

static void flush(digest *d) {
    XXH3_128bits_update(&d->state, d->words, d->count * sizeof *d->words);
    d->count = 0;
}

static void add_word(digest *d, uint64_t word) {
    if (d->count == AJ_COUNT(d->words))
        flush(d);
    d->words[d->count++] = htole64(word);
}

static void add_string(digest *d, const char *string) {
    flush(d);
    XXH3_128bits_update(&d->state, string, strlen(string) + 1);
}

static void add_node(digest *d, const aj_program *program, const aj_node *node) {
    add_word(d, node->op | (uint64_t)node->count << 8);
    for (size_t k = 0; k < node->count; k++)
        add_word(d, aj_operands(program, node)[k]);
    if (node->op == AJ_OP_CONST) {
        uint64_t bits;
        memcpy(&bits, &program->constants.items[node->immediate], sizeof bits);
        add_word(d, bits);
    } else if (node->op == AJ_OP_CALL) {
        const aj_native *native = &program->natives[node->immediate];
        add_string(d, native->name);
        add_word(d, native->version | (uint64_t)native->result << 32);
    }
}

void aj_tape_hash(const aj_tape *tape, char hash[AJ_HASH_SIZE]) {
    const aj_program *program = &tape->program;
    digest d = {.count = 0};
    XXH3_128bits_reset(&d.state);
    add_word(&d, program->nodes.count);
    for (size_t i = 0; i < program->nodes.count; i++)
        add_node(&d, program, &program->nodes.items[i]);
    for (size_t i = 0; i < tape->inputs.count; i++)
        add_string(&d, tape->inputs.items[i]);
    for (size_t r = 0; r < program->results.count; r++) {
        add_word(&d, program->results.items[r]);
        add_string(&d, tape->outputs.items[r]);
    }
    flush(&d);
    XXH128_hash_t sum = XXH3_128bits_digest(&d.state);
    aj_format(hash, AJ_HASH_SIZE, "%016" PRIx64 "%016" PRIx64, sum.high64, sum.low64);
}
