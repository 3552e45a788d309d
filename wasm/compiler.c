/* There is no C compiler to run. The simd backend can still emit its source. */
#include "backends/simd/compiler.h"

static bool refuse(aj_error *error) {
    return aj_fail(error, AJ_UNAVAILABLE, "the WebAssembly build cannot run a C compiler");
}

bool aj_compiler_find(aj_compiler *compiler, aj_error *error) {
    (void)compiler;
    return refuse(error);
}

bool aj_compiler_run(const aj_compiler *compiler, const char *const *flags, const aj_text *source,
                     aj_text *object, aj_error *error) {
    (void)compiler, (void)flags, (void)source, (void)object;
    return refuse(error);
}

void *aj_object_load(const aj_text *object, const void *owner, aj_error *error) {
    (void)object, (void)owner;
    refuse(error);
    return NULL;
}
