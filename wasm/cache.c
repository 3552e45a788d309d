/* No kernel is compiled, so none is kept. */
#include "backends/cache.h"

bool aj_cache_load(const aj_text *key, aj_text *entry) {
    (void)key, (void)entry;
    return false;
}

void aj_cache_store(const aj_text *key, const aj_text *entry) { (void)key, (void)entry; }
