/* The cache of compiled kernels on disk. It is only ever an optimisation: whatever is wrong with
 * it, a load misses and a store does nothing.
 *
 * Loading a kernel runs it, so the folder and its entries must be the user's own and writable by
 * nobody else. Entries are published atomically and carry a checksum. */
#ifndef AJ_BACKENDS_CACHE_H
#define AJ_BACKENDS_CACHE_H

#include "base/text.h"

/* `key` holds all that the entry depends on: source, options, compiler and device. `entry` starts
 * empty, and is empty again after a miss. */
bool aj_cache_load(const aj_text *key, aj_text *entry);
void aj_cache_store(const aj_text *key, const aj_text *entry);

#endif
