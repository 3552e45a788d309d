/* Finding a driver's functions from one list, so that one binary runs with or without it. */
#ifndef AJ_BACKENDS_GPU_SYMBOLS_H
#define AJ_BACKENDS_GPU_SYMBOLS_H

#include "base/error.h"

/* Finds each of `names`, which NULL ends, and stores them in turn in `table`: a struct of as many
 * function pointers. `owner` names the library in an error. */
bool aj_symbols_load(void *library, const char *owner, const char *const *names, void *table,
                     aj_error *error);

#endif
