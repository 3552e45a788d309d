/* Saved tapes: the round trip, the version 1 file, and every way of refusing a bad one. */
#include "tests/support/testing.h"

#include "base/file.h"
#include "engine/tape/format.h"

#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#define VERSION_1 SOURCE_DIR "/tests/engine/version1.tape"
#define SCRATCH BUILD_DIR "/test_save.tape"

static void cube(const double *x, size_t count, double *y, void *data) {
    (void)count, (void)data;
    *y = *x * *x * *x;
}

static void cube_rule(aj_call *call) {
    aj_value x = call->arguments[0].value;
    aj_return(call, aj_scalar(aj_mul(3, aj_mul(x, x))));
}

static aj_ops *ops_with_cube(uint32_t version, size_t parameter_count) {
    static const aj_parameter parameters[] = {{.name = "x"}, {.name = "y"}};
    aj_ops *ops = aj_ops_new();
    aj_op op = aj_op_defaults();
    op.name = "cube";
    op.parameters = parameters;
    op.parameter_count = parameter_count;
    op.native = cube;
    op.rule = cube_rule;
    op.version = version;
    op.smooth = true;
    assert_non_null(aj_ops_add(ops, &op, NULL));
    return ops;
}

/* Every opcode, flag and section. version1.tape is this tape, as first saved. */
static aj_tape *record_everything(const aj_ops *ops) {
    aj_tape *tape = aj_tape_new(ops);
    aj_tape_note_const(tape, &(aj_const){"steps", (double[]){12}, 1, false});
    aj_tape_note_const(tape, &(aj_const){"dates", (double[]){0.5, 1}, 2, true});
    aj_tape_locate(tape, "deal.adj", 1);
    aj_value x = aj_input(tape, "x", 2), w = aj_input(tape, "w[0]", 0.25);
    aj_require(tape, x, "x must be positive");
    aj_tape_locate(tape, "deal.adj", 2);
    aj_tape_warn(tape, "unused", "'alvie' is never read");
    aj_output(tape, "cube", aj_unary("cube", x));
    aj_value root = aj_sqrt(aj_abs(aj_neg(w)));
    aj_value ratio = aj_div(aj_exp(aj_log(x)), root);
    aj_output(tape, "ratio", aj_piecewise(x, aj_min(aj_max(ratio, 1), 9), 0));
    aj_tape_locate(tape, "deal.adj", 3);
    aj_value z = aj_normal(tape), u = aj_uniform(tape);
    aj_output(tape, "digital", aj_select(aj_sub(z, w), aj_add(u, x), -0.0));
    return tape;
}

static aj_result *run(const aj_tape *tape, const aj_binding *input, aj_error *error) {
    aj_compile_options compile = aj_compile_defaults();
    aj_run_options options = aj_run_defaults();
    compile.backend = "scalar";
    options.paths = 2000;
    options.inputs = input;
    options.input_count = input != NULL;
    aj_kernel *kernel = aj_compile(tape, &compile, error);
    aj_result *result = kernel ? aj_run(kernel, &options, error) : NULL;
    aj_kernel_free(kernel);
    return result;
}

static aj_text version_1(void) {
    aj_text bytes = {0};
    aj_error error;
    assert_succeeds(aj_file_read(VERSION_1, AJ_MAX_TAPE_BYTES, &bytes, &error), error);
    return bytes;
}

TEST(a_loaded_tape_is_the_saved_one) {
    aj_error error;
    aj_ops *ops = ops_with_cube(7, 1);
    aj_tape *saved = record_everything(ops);
    assert_succeeds(aj_tape_save(saved, SCRATCH, &error), error);
    aj_tape *loaded = aj_tape_load(SCRATCH, ops, &error);
    assert_succeeds(loaded, error);
    char before[AJ_HASH_SIZE], after[AJ_HASH_SIZE];
    aj_tape_hash(saved, before);
    aj_tape_hash(loaded, after);
    assert_string_equal(before, after);
    assert_memory_equal(saved->program.nodes.items, loaded->program.nodes.items,
                        aj_tape_nodes(saved) * sizeof(aj_node));
    aj_result *a = run(saved, NULL, NULL), *b = run(loaded, NULL, NULL);
    for (size_t o = 0; o < aj_tape_outputs(saved); o++) {
        assert_exactly(aj_result_value_at(a, o).value, aj_result_value_at(b, o).value);
        assert_exactly(aj_result_greek_at(a, o, 0).value, aj_result_greek_at(b, o, 0).value);
    }
    aj_result_free(a);
    aj_result_free(b);
    aj_tape_free(saved);
    aj_tape_free(loaded);
    aj_ops_free(ops);
}

TEST(the_version_1_file_still_loads) {
    aj_error error;
    aj_ops *ops = ops_with_cube(7, 1);
    aj_tape *tape = aj_tape_load(VERSION_1, ops, &error);
    assert_succeeds(tape, error);
    char hash[AJ_HASH_SIZE];
    aj_tape_hash(tape, hash);
    assert_string_equal(hash, "f1d46947ab077638009aaf89a845119c");
    assert_string_equal(aj_tape_const(tape, 1)->name, "dates");
    assert_exactly(aj_tape_const(tape, 1)->values[0], 0.5);

    aj_result *result = run(tape, NULL, &error);
    assert_succeeds(result, error);
    assert_exactly(aj_result_value(result, "cube").value, 8);
    assert_exactly(aj_result_greek(result, "cube", "x").value, 12);
    assert_close(aj_result_greek(result, "ratio", "w[0]").value, -8, 1e-14, 0);
    aj_estimate digital = aj_result_value(result, "digital");
    assert_close(digital.value, 2.5 * erfc(0.25 / sqrt(2)) / 2, 0, 4 * digital.error);
    const aj_kernel *kernel = aj_result_about(result)->kernel;
    assert_mentions(aj_kernel_warning(kernel, 0)->message, "deal.adj:2: 'alvie'");
    assert_string_equal(aj_kernel_warning(kernel, 1)->kind, "jump");
    assert_int_equal(aj_kernel_warning(kernel, 1)->line, 3);
    assert_null(run(tape, &(aj_binding){"x", -1}, &error));
    assert_string_equal(error.message, "deal.adj:1: x must be positive");
    aj_result_free(result);
    aj_tape_free(tape);
    aj_ops_free(ops);
}

static void assert_refused(const void *bytes, size_t length, const aj_ops *ops, const char *why) {
    aj_error error;
    assert_null(aj_tape_load_bytes("deal.tape", bytes, length, ops, &error));
    assert_int_equal(error.status, AJ_INVALID);
    assert_mentions(error.message, "deal.tape");
    assert_mentions(error.message, why);
}

TEST(every_truncation_and_flipped_bit_is_refused) {
    aj_ops *ops = ops_with_cube(7, 1);
    aj_text file = version_1();
    for (size_t at = 0; at < file.length; at++) {
        assert_refused(file.data, at, ops, at ? "truncated" : "not a saved tape");
        for (int bit = 0; bit < 8; bit++) {
            ((uint8_t *)file.data)[at] ^= 1 << bit;
            assert_true(aj_is_saved_tape(file.data, file.length));
            assert_refused(file.data, file.length, ops, at >= 12 && at < 20 ? "bytes" : "damaged");
            ((uint8_t *)file.data)[at] ^= 1 << bit;
        }
    }
    assert_false(aj_is_saved_tape("input x = 1", 11));
    assert_false(aj_is_saved_tape("", 0));
    aj_text_free(&file);
    aj_ops_free(ops);
}

/* The file with one byte changed, under a checksum that is right. */
static char *resealed(const aj_text *file, size_t at, uint8_t byte) {
    aj_text copy = {0};
    size_t length;
    aj_text_bytes(&copy, file->data, file->length - AJ_ENVELOPE_TAIL);
    copy.data[at] = (char)byte;
    return aj_wire_seal(&copy, &length, NULL);
}

TEST(a_newer_version_is_refused) {
    aj_text file = version_1();
    char *newer = resealed(&file, AJ_SIGNATURE_SIZE, 2);
    assert_refused(newer, file.length, NULL, "version 2");
    assert_refused(newer, file.length, NULL, "needs a newer Adjoin");
    free(newer);
    aj_text_free(&file);
}

/* Whatever gets past the checksum is refused, or is a sound tape that saves to the same bytes. */
TEST(altered_contents_are_never_trusted) {
    static const uint8_t tried[] = {0, 1, AJ_OP_NORMAL, AJ_OP_CALL, AJ_OP_CHAIN, 255};
    aj_ops *ops = ops_with_cube(7, 1);
    aj_text file = version_1();
    size_t refused = 0, accepted = 0, length;
    for (size_t at = AJ_ENVELOPE_HEAD; at < file.length - AJ_ENVELOPE_TAIL; at++)
        for (size_t t = 0; t < AJ_COUNT(tried); t++) {
            char *altered = resealed(&file, at, tried[t]);
            aj_tape *tape = aj_tape_load_bytes("altered", altered, file.length, ops, NULL);
            char *again = tape ? aj_tape_save_bytes(tape, &length, NULL) : NULL;
            if (tape) {
                assert_memory_equal(again, altered, file.length);
                aj_string_free(aj_emit(tape, NULL, "differentiate", NULL));
            }
            ++*(tape ? &accepted : &refused);
            aj_string_free(again);
            aj_tape_free(tape);
            free(altered);
        }
    assert_true(refused > accepted && accepted > 0);
    aj_text_free(&file);
    aj_ops_free(ops);
}

static void assert_saves_but_is_refused(aj_tape *tape, const char *why) {
    size_t length;
    char *bytes = aj_tape_save_bytes(tape, &length, NULL);
    assert_refused(bytes, length, NULL, why);
    aj_string_free(bytes);
    aj_tape_free(tape);
}

/* Nodes: 0 an input, 1 a draw, 2 a requirement on the input. */
static aj_tape *small_tape(void) {
    aj_tape *tape = aj_tape_new(NULL);
    aj_value x = aj_input(tape, "x", 1);
    aj_output(tape, "z", aj_normal(tape));
    aj_require(tape, x, "positive");
    return tape;
}

TEST(what_the_recorder_refuses_is_refused) {
    aj_tape *tape = small_tape();
    tape->program.operands.items[0] = 1;
    assert_saves_but_is_refused(tape, "cannot depend on a draw");
    tape = small_tape();
    tape->program.operands.items[0] = 2;
    assert_saves_but_is_refused(tape, "before it is defined");
    tape = small_tape();
    tape->program.nodes.items[1].flags |= AJ_IN_RULE;
    assert_saves_but_is_refused(tape, "cannot make a draw");
    tape = small_tape();
    tape->input_values.items[0] = INFINITY;
    assert_saves_but_is_refused(tape, "must be finite");
    tape = small_tape();
    for (int depth = 0; depth <= AJ_MAX_OP_DEPTH; depth++)
        aj_tape_enter(tape, "deep", 0);
    assert_saves_but_is_refused(tape, "nested past the limit");
}

TEST(a_missing_or_different_native_op_is_refused) {
    aj_text file = version_1();
    aj_ops *newer = ops_with_cube(8, 1), *binary = ops_with_cube(7, 2), *macro = aj_ops_new();
    aj_ops_add_unary(macro, "cube", aj_exp, NULL);
    assert_refused(file.data, file.length, NULL, "'cube', which is not registered");
    assert_refused(file.data, file.length, newer, "version 8 is registered");
    assert_refused(file.data, file.length, binary, "with 1 arguments");
    assert_refused(file.data, file.length, macro, "a macro here");
    aj_ops_free(newer);
    aj_ops_free(binary);
    aj_ops_free(macro);
    aj_text_free(&file);
}

TEST(a_failed_write_keeps_the_old_file) {
    aj_error error;
    aj_tape *tape = small_tape();
    assert_succeeds(aj_tape_save(tape, SCRATCH, &error), error);
    aj_tape_set_input(tape, "x", 5);
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){16, usual.rlim_max});
    bool saved = aj_tape_save(tape, SCRATCH, &error);
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_false(saved);
    assert_mentions(error.message, "cannot write");
    aj_tape *old = aj_tape_load(SCRATCH, NULL, &error);
    assert_succeeds(old, error);
    assert_exactly(aj_tape_input_value(old, 0), 1);
    assert_exactly(aj_tape_input_value(tape, 0), 5);
    aj_tape_free(old);
    aj_tape_free(tape);
    unlink(SCRATCH);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_loaded_tape_is_the_saved_one),
        cmocka_unit_test(the_version_1_file_still_loads),
        cmocka_unit_test(every_truncation_and_flipped_bit_is_refused),
        cmocka_unit_test(a_newer_version_is_refused),
        cmocka_unit_test(altered_contents_are_never_trusted),
        cmocka_unit_test(what_the_recorder_refuses_is_refused),
        cmocka_unit_test(a_missing_or_different_native_op_is_refused),
        cmocka_unit_test(a_failed_write_keeps_the_old_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
