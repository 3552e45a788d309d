#include "base/digest.h"

#include "base/text.h"

#include <inttypes.h>

void aj_digest_begin(aj_digest *digest) {
    digest->count = 0;
    XXH3_INITSTATE(&digest->state);
    XXH3_128bits_reset(&digest->state);
}

void aj_digest_flush(aj_digest *digest) {
    XXH3_128bits_update(&digest->state, digest->words, digest->count * sizeof *digest->words);
    digest->count = 0;
}

void aj_digest_string(aj_digest *digest, const char *string) {
    aj_digest_flush(digest);
    XXH3_128bits_update(&digest->state, string, strlen(string) + 1);
}

void aj_digest_end(aj_digest *digest, char text[AJ_DIGEST_SIZE]) {
    aj_digest_flush(digest);
    XXH128_hash_t sum = XXH3_128bits_digest(&digest->state);
    aj_format(text, AJ_DIGEST_SIZE, "%016" PRIx64 "%016" PRIx64, sum.high64, sum.low64);
}
