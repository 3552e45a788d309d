/* A 128-bit hash (XXH3) of a stream of words and strings. */
#ifndef AJ_BASE_DIGEST_H
#define AJ_BASE_DIGEST_H

#include "base/memory.h"

#define XXH_STATIC_LINKING_ONLY /* for a state on the stack */
#include <xxhash.h>

#include <endian.h>
#include <stdint.h>

enum { AJ_DIGEST_SIZE = 33 }; /* 32 hex digits and a NUL */

/* Words are little-endian, and gathered so that the hash sees few, long updates. */
typedef struct aj_digest {
    XXH3_state_t state;
    uint64_t words[512];
    size_t count;
} aj_digest;

void aj_digest_begin(aj_digest *digest);
void aj_digest_flush(aj_digest *digest);
void aj_digest_string(aj_digest *digest, const char *string);
void aj_digest_end(aj_digest *digest, char text[AJ_DIGEST_SIZE]);

static inline void aj_digest_word(aj_digest *digest, uint64_t word) {
    if (digest->count == AJ_COUNT(digest->words))
        aj_digest_flush(digest);
    digest->words[digest->count++] = htole64(word);
}

#endif
