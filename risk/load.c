/* Loading a saved tape, with its native ops linked from a registry and its solves compiled. */
#include "base/file.h"
#include "engine/tape/format.h"
#include "solve/solver.h"

#include <adjoin/ops.h>
#include <adjoin/save.h>

static bool can_take(const aj_op *op, size_t arguments) {
    size_t numbers = 0;
    for (size_t p = 0; p < op->parameter_count; p++)
        numbers += op->parameters[p].shape == AJ_NUMBER;
    return numbers == op->parameter_count ? arguments == numbers : arguments >= numbers;
}

static bool link_native(aj_native *native, const aj_ops *ops, aj_error *error) {
    const aj_op *op = aj_ops_find(ops, native->name, NULL);
    if (!op || !op->native)
        return aj_fail(error, AJ_INVALID, "it calls version %u of the native op '%s', which is %s",
                       native->version, native->name, op ? "a macro here" : "not registered");
    if (op->version != native->version)
        return aj_fail(error, AJ_INVALID,
                       "it calls version %u of the native op '%s', and version %u is registered",
                       native->version, native->name, op->version);
    if (!can_take(op, native->arguments) || native->results != aj_larger(op->result_length, 1))
        return aj_fail(error, AJ_INVALID,
                       "it calls the native op '%s' with %u arguments and %u results, which the "
                       "registered one does not have",
                       native->name, native->arguments, native->results);
    native->function = op->native;
    native->data = op->data;
    native->cuda = op->cuda;
    native->glsl = op->glsl;
    return true;
}

aj_tape *aj_tape_load_bytes(const char *name, const void *bytes, size_t length, const aj_ops *ops,
                            aj_error *error) {
    aj_linker linker = {link_native, aj_system_new};
    return aj_tape_read(name ? name : "(memory)", bytes, length, ops, linker, error);
}

aj_tape *aj_tape_load(const char *path, const aj_ops *ops, aj_error *error) {
    aj_text bytes = {0};
    bool read = aj_file_read(path, AJ_MAX_TAPE_BYTES, &bytes, error);
    aj_tape *tape = read ? aj_tape_load_bytes(path, bytes.data, bytes.length, ops, error) : NULL;
    aj_text_free(&bytes);
    return tape;
}
