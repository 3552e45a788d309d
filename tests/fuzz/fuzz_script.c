/* Scripts: recording one, and applying its ops from C. */
#include "frontends/script/code.h"
#include "tests/fuzz/fuzz.h"

#define NAME SOURCE_DIR "/tests/fuzz/inputs/script/case.adj"

const unit *__real_aj_script_use(aj_script *, const unit *, const char *, aj_error *);

/* Keeps `use` inside the folder of inputs. */
const unit *__wrap_aj_script_use(aj_script *script, const unit *user, const char *path,
                                 aj_error *cause) {
    return __real_aj_script_use(script, user, strpbrk(path, "/\\") ? "absent.adj" : path, cause);
}

static void apply_from_c(const aj_op *op) {
    aj_tape *tape = aj_tape_new(NULL);
    aj_value items[] = {aj_input(tape, "a", 0.5), aj_number(2)};
    aj_operand arguments[AJ_MAX_PARAMETERS];
    for (size_t i = 0; i < op->parameter_count; i++)
        arguments[i] = op->parameters[i].shape == AJ_ARRAY ? aj_array(items, 2) : aj_scalar(*items);
    aj_operand_free(aj_apply(tape, op, arguments, op->parameter_count));
    aj_error error;
    if (!aj_tape_ok(tape, &error))
        insist_refused(&error);
    aj_tape_free(tape);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    aj_error error = {0};
    aj_tape *tape = aj_script_record_text(NAME, (const char *)data, size, NULL, NULL, &error);
    if (tape)
        exercise(tape, size % 2 ? "scalar" : "bytecode");
    else
        insist_refused(&error);

    aj_script *script = aj_script_load_text(NAME, (const char *)data, size, NULL, NULL, &error);
    insist(script || !tape);
    const aj_op *op;
    for (size_t i = 0; script && (op = aj_ops_at(aj_script_ops(script), i)); i++)
        if (!aj_op_is_standard(op))
            apply_from_c(op);
    aj_script_free(script);
    aj_tape_free(tape);
    return 0;
}
