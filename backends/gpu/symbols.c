#include "backends/gpu/symbols.h"

#include <dlfcn.h>
#include <string.h>

bool aj_symbols_load(void *library, const char *owner, const char *const *names, void *table,
                     aj_error *error) {
    for (size_t i = 0; names[i]; i++) {
        void *function = dlsym(library, names[i]);
        if (!function)
            return aj_fail(error, AJ_UNAVAILABLE, "%s is too old: it has no %s", owner, names[i]);
        memcpy((char *)table + i * sizeof function, &function, sizeof function);
    }
    return true;
}
