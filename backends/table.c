/* The backends. One added here is listed, checked and tested with no other change. */
#include "backends/backend.h"

#define BACKENDS(X) X(scalar) X(batched) X(bytecode) X(simd) X(cuda) X(vulkan)

#define DECLARE(name) extern const aj_backend aj_backend_##name;
#define ADDRESS(name) &aj_backend_##name,

BACKENDS(DECLARE)
static const aj_backend *const backends[] = {BACKENDS(ADDRESS)};

const aj_backend *aj_backend_at(size_t index) {
    return index < AJ_COUNT(backends) ? backends[index] : NULL;
}

const char *aj_backend_name(size_t index) {
    return index < AJ_COUNT(backends) ? backends[index]->name : NULL;
}

const aj_backend *aj_backend_named(const char *name, aj_error *error) {
    char known[128] = "auto";
    for (size_t i = 0; i < AJ_COUNT(backends); i++) {
        if (name && strcmp(backends[i]->name, name) == 0)
            return backends[i];
        aj_format(known + strlen(known), sizeof known - strlen(known), ", %s", backends[i]->name);
    }
    aj_error_set(error, AJ_INVALID, "there is no backend named '%s'; choose from %s",
                 name ? name : "", known);
    return NULL;
}

bool aj_backend_require(const aj_backend *backend, int device, aj_error *error) {
    aj_probe probe = backend->probe(device);
    return probe.available || aj_fail(error, AJ_UNAVAILABLE, "the %s backend is unavailable: %s",
                                      backend->name, probe.detail);
}

aj_backend_info aj_backend_probe(const char *name, int device) {
    const aj_backend *backend = aj_backend_named(name, NULL);
    aj_probe probe = backend ? backend->probe(device) : (aj_probe){.detail = "no such backend"};
    aj_backend_info info = {.available = probe.available};
    aj_format(info.detail, sizeof info.detail, "%s", probe.detail);
    return info;
}
