/* Saved tapes: the round trip, a file of each version, and every way of refusing a bad one. */
#include "tests/support/testing.h"

#include "base/file.h"
#include "engine/tape/format.h"

#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#define VERSION_1 SOURCE_DIR "/tests/engine/version1.tape"
#define VERSION_2 SOURCE_DIR "/tests/engine/version2.tape"
#define DATED SOURCE_DIR "/tests/engine/dated.tape"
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

/* Every opcode, flag and section of version 1. version1.tape is this tape, as first saved. */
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

static aj_text contents(const char *path) {
    aj_text bytes = {0};
    aj_error error;
    assert_succeeds(aj_file_read(path, AJ_MAX_TAPE_BYTES, &bytes, &error), error);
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

static void assert_pathwise_jump_on_line(const aj_tape *tape, int line) {
    aj_compile_options options = aj_compile_defaults();
    options.backend = "scalar";
    options.jumps = AJ_JUMPS_OFF;
    aj_error error;
    aj_kernel *kernel = aj_compile(tape, &options, &error);
    assert_succeeds(kernel, error);
    assert_string_equal(aj_kernel_warning(kernel, 1)->kind, "jump");
    assert_int_equal(aj_kernel_warning(kernel, 1)->line, line);
    aj_kernel_free(kernel);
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
    aj_arrays *arrays = aj_tape_arrays(tape, AJ_INPUT_ARRAYS, NULL);
    assert_string_equal(aj_arrays_at(arrays, 0)->name, "w");
    aj_arrays_free(arrays);

    aj_result *result = run(tape, NULL, &error);
    assert_succeeds(result, error);
    assert_exactly(aj_result_value(result, "cube").value, 8);
    assert_exactly(aj_result_greek(result, "cube", "x").value, 12);
    assert_close(aj_result_greek(result, "ratio", "w[0]").value, -8, 1e-14, 0);
    aj_estimate digital = aj_result_value(result, "digital");
    assert_close(digital.value, 2.5 * erfc(0.25 / sqrt(2)) / 2, 0, 4 * digital.error);
    const aj_kernel *kernel = aj_result_about(result)->kernel;
    assert_mentions(aj_kernel_warning(kernel, 0)->message, "deal.adj:2: 'alvie'");
    assert_null(aj_kernel_warning(kernel, 1));
    assert_pathwise_jump_on_line(tape, 3);
    assert_null(run(tape, &(aj_binding){"x", -1}, &error));
    assert_string_equal(error.message, "deal.adj:1: x must be positive");
    aj_result_free(result);
    aj_tape_free(tape);
    aj_ops_free(ops);
}

/* Every kind of label, in every role. */
static aj_tape *record_arrays(void) {
    static const aj_axis_label tenors[] = {{AJ_TENOR_LABEL, "1Y"}, {AJ_TENOR_LABEL, "2Y"}};
    static const aj_axis_label strikes[] = {
        {AJ_NUMBER_LABEL, "90"}, {AJ_NUMBER_LABEL, "100"}, {AJ_NUMBER_LABEL, "110"}};
    static const aj_axis_label assets[] = {{AJ_TEXT_LABEL, "SPX"}, {AJ_TEXT_LABEL, "SX5E"}};
    static const aj_axis_label dates[] = {{AJ_DATE_LABEL, "2027-03-15"},
                                          {AJ_DATE_LABEL, "2028-02-29"}};
    static const double vols[] = {0.25, 0.2, 0.15, 0.5, 0.4, 0.3}, counting[] = {1, 2, 3, 4};
    aj_tape *tape = aj_tape_new(NULL);
    aj_value vol[6], spot[2], m[4], flows[2];
    aj_input_array(tape, "vol", (aj_axis[]){{2, tenors}, {3, strikes}}, 2, vols, vol);
    aj_input_array(tape, "spot", &(aj_axis){2, assets}, 1, (double[]){6000, 4300}, spot);
    aj_input_array(tape, "m", (aj_axis[]){{2, NULL}, {2, NULL}}, 2, counting, m);
    aj_tape_note_const_array(tape, "weights", (aj_axis[]){{2, assets}, {2, NULL}}, 2, counting);
    flows[0] = aj_mul(vol[3], spot[0]);
    flows[1] = aj_add(m[1], m[2]);
    aj_output_array(tape, "flows", &(aj_axis){2, dates}, 1, flows);
    return tape;
}

static const aj_datum TRADE[] = {{AJ_TEXT_DATUM, .text = "put"},
                                 {AJ_NUMBER_DATUM, .number = 4400},
                                 {AJ_DATE_DATUM, .day = 20987},
                                 {AJ_TENOR_DATUM, .tenor = {1, 6, 0, -2}},
                                 {.kind = AJ_MISSING_DATUM}};

/* A date input that a decision narrows, and consts of every kind. */
static aj_tape *record_dated(void) {
    aj_tape *tape = aj_tape_new(NULL);
    aj_date today = aj_date_input(tape, "today", aj_fixed_date(20815));
    assert_true(aj_date_before(today, aj_fixed_date(20987)));
    aj_output(tape, "days", aj_days(today, aj_fixed_date(20987)));
    aj_tape_note_const_data(tape, "trade", &(aj_axis){AJ_COUNT(TRADE), NULL}, 1, TRADE);
    aj_tape_note_const_data(tape, "kind", NULL, 0, TRADE);
    return tape;
}

/* It frees the tape. */
static void assert_saves_as(aj_tape *tape, const char *path) {
    aj_text file = contents(path);
    size_t length;
    char *bytes = aj_tape_save_bytes(tape, &length, NULL);
    assert_int_equal(length, file.length);
    assert_memory_equal(bytes, file.data, length);
    aj_string_free(bytes);
    aj_text_free(&file);
    aj_tape_free(tape);
}

/* Both files were put together from docs/tape-format.md, without the writer. */
TEST(the_writer_follows_the_specification) {
    assert_saves_as(record_arrays(), VERSION_2);
    assert_saves_as(record_dated(), DATED);
}

TEST(the_file_with_dates_and_text_still_loads) {
    aj_error error;
    aj_tape *tape = aj_tape_load(DATED, NULL, &error);
    assert_succeeds(tape, error);
    aj_result *result = run(tape, &(aj_binding){"today", 20986}, &error);
    assert_null(run(tape, &(aj_binding){"today", 20987}, &error));
    assert_mentions(error.message, "record again for 2027-06-18");
    aj_tape_free(tape);
    assert_exactly(aj_result_value(result, "days").value, 1);

    const aj_tape *kept = aj_kernel_about(aj_result_about(result)->kernel)->tape;
    static const char *const shown[] = {"put", "4400", "2027-06-18", "1Y6M-2D", "N/A"};
    for (size_t k = 0; k < AJ_COUNT(TRADE); k++) {
        aj_datum datum = aj_tape_const_datum(kept, 0, k);
        assert_string_equal(aj_datum_format(datum, &(aj_date_text){0}), shown[k]);
        assert_exactly(aj_tape_const(kept, 0)->values[k], k == 1 ? 4400 : NAN);
        for (size_t other = 0; other < AJ_COUNT(TRADE); other++)
            assert_int_equal(aj_datum_equal(datum, TRADE[other]), other == k);
    }
    assert_false(aj_tape_const(kept, 1)->is_array);
    assert_string_equal(aj_tape_const_data(kept, 1)->text, "put");
    aj_result_free(result);
}

static void assert_label(const aj_tape *tape, aj_array_role role, size_t axis, aj_axis_label last) {
    aj_arrays *arrays = aj_tape_arrays(tape, role, NULL);
    const aj_axis *found = &aj_arrays_at(arrays, 0)->axes[axis];
    assert_int_equal(found->labels[found->length - 1].kind, last.kind);
    assert_string_equal(found->labels[found->length - 1].text, last.text);
    aj_arrays_free(arrays);
}

TEST(the_version_2_file_still_loads) {
    aj_error error;
    aj_tape *tape = aj_tape_load(VERSION_2, NULL, &error);
    assert_succeeds(tape, error);
    char hash[AJ_HASH_SIZE];
    aj_tape_hash(tape, hash);
    assert_string_equal(hash,
                        "e3b752088d9ad9eb01b7918cb47b1b9c"); /* release 0.1.0's, for these nodes */
    assert_label(tape, AJ_INPUT_ARRAYS, 0, (aj_axis_label){AJ_TENOR_LABEL, "2Y"});
    assert_label(tape, AJ_INPUT_ARRAYS, 1, (aj_axis_label){AJ_NUMBER_LABEL, "110"});
    assert_label(tape, AJ_OUTPUT_ARRAYS, 0, (aj_axis_label){AJ_DATE_LABEL, "2028-02-29"});
    assert_label(tape, AJ_CONST_ARRAYS, 0, (aj_axis_label){AJ_TEXT_LABEL, "SX5E"});
    aj_arrays *arrays = aj_tape_arrays(tape, AJ_INPUT_ARRAYS, NULL);
    const aj_array_info *m = aj_arrays_at(arrays, 2);
    assert_true(m->axis_count == 2 && m->axes[1].length == 2 && !m->has_labels);
    aj_arrays_free(arrays);

    aj_result *result = run(tape, NULL, &error);
    assert_succeeds(result, error);
    assert_exactly(aj_result_value(result, "flows[2027-03-15]").value, 0.5 * 6000);
    assert_exactly(aj_result_greek(result, "flows[2027-03-15]", "vol[2Y][90]").value, 6000);
    assert_exactly(aj_result_value(result, "flows[2028-02-29]").value, 2 + 3);
    aj_result_free(result);
    aj_tape_free(tape);
}

static void assert_refused(const void *bytes, size_t length, const aj_ops *ops, const char *why) {
    aj_error error;
    assert_null(aj_tape_load_bytes("deal.tape", bytes, length, ops, &error));
    assert_int_equal(error.status, AJ_INVALID);
    assert_mentions(error.message, "deal.tape");
    assert_mentions(error.message, why);
}

static void truncate_and_flip(const char *path) {
    aj_ops *ops = ops_with_cube(7, 1);
    aj_text file = contents(path);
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

TEST(every_truncation_and_flipped_bit_is_refused) {
    truncate_and_flip(VERSION_1);
    truncate_and_flip(VERSION_2);
    truncate_and_flip(DATED);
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
    aj_text file = contents(VERSION_1);
    char *newer = resealed(&file, AJ_SIGNATURE_SIZE, 3);
    assert_refused(newer, file.length, NULL, "version 3");
    assert_refused(newer, file.length, NULL, "reads versions 1 to 2");
    assert_refused(newer, file.length, NULL, "needs a newer Adjoin");
    free(newer);
    aj_text_free(&file);
}

static size_t offset_of(const aj_text *file, const char *bytes, size_t length) {
    const char *found = memmem(file->data, file->length, bytes, length);
    assert_that(found);
    return (size_t)(found - file->data);
}

TEST(version_1_holds_no_later_opcode) {
    aj_ops *ops = ops_with_cube(7, 1);
    aj_text file = contents(VERSION_1);
    static const char negation_at_site_2[] = {AJ_OP_NEG, 0, 2, 0, 0, 0};
    size_t at = offset_of(&file, negation_at_site_2, sizeof negation_at_site_2);
    for (int op = 20; op <= UINT8_MAX; op++) {
        char *altered = resealed(&file, at, (uint8_t)op);
        assert_refused(altered, file.length, ops, "unknown opcode");
        free(altered);
    }
    aj_text_free(&file);
    aj_ops_free(ops);
}

/* Each case changes one byte of an array's entry, counted from the end of its name. */
TEST(an_array_must_fit_the_file_and_its_elements) {
    enum { FIRST = 0, AXES = 4, LENGTH = 5, HAS_LABELS = 9, KIND = 10, TEXT = 15, TOP_BYTE = 3 };
    static const struct {
        const char *array;
        size_t at;
        uint8_t byte;
        const char *why;
    } cases[] = {{"vol", LENGTH + TOP_BYTE, 255, "runs past the end"},
                 {"vol", AXES, 255, "too many axes"},
                 {"vol", AXES, 0, "from 1 to 64 axes"},
                 {"vol", HAS_LABELS, 2, "neither has labels"},
                 {"vol", KIND, 4, "unknown kind"},
                 {"vol", KIND, AJ_DATE_LABEL, "is not a date"},
                 {"vol", TEXT, '3', "the name that its array gives it"},
                 {"vol", TEXT, '2', "'2Y' twice"},
                 {"spot", FIRST, 5, "overlap"},
                 {"m", FIRST + TOP_BYTE, 255, "out of range"},
                 {"m", LENGTH + TOP_BYTE, 1, "out of range"},
                 {"m", LENGTH + TOP_BYTE, 255, "too large"}};
    aj_text file = contents(VERSION_2);
    for (size_t c = 0; c < AJ_COUNT(cases); c++) {
        size_t length = strlen(cases[c].array) + 1;
        size_t at = offset_of(&file, cases[c].array, length) + length + cases[c].at;
        char *altered = resealed(&file, at, cases[c].byte);
        assert_refused(altered, file.length, NULL, cases[c].why);
        free(altered);
    }
    aj_text_free(&file);
}

/* But for the envelope, and the three empty sections that a version 1 file gains. */
static void assert_same_sections(const char *saved, size_t saved_length, const char *original,
                                 size_t length) {
    static const char empty[3 * sizeof(uint32_t)];
    size_t gained = original[AJ_SIGNATURE_SIZE] == 1 ? sizeof empty : 0;
    size_t end = length - AJ_ENVELOPE_TAIL;
    assert_int_equal(saved_length, length + gained);
    assert_memory_equal(saved + AJ_ENVELOPE_HEAD, original + AJ_ENVELOPE_HEAD,
                        end - AJ_ENVELOPE_HEAD);
    assert_memory_equal(saved + end, empty, gained);
}

/* Whatever gets past the checksum is refused, or is a sound tape that saves to the same bytes. */
static void alter_each_byte(const char *path) {
    static const uint8_t tried[] = {0, 1, AJ_OP_NORMAL, AJ_OP_CALL, AJ_OP_CHAIN, 255};
    aj_ops *ops = ops_with_cube(7, 1);
    aj_text file = contents(path);
    size_t refused = 0, accepted = 0, length;
    for (size_t at = AJ_ENVELOPE_HEAD; at < file.length - AJ_ENVELOPE_TAIL; at++)
        for (size_t t = 0; t < AJ_COUNT(tried); t++) {
            char *altered = resealed(&file, at, tried[t]);
            aj_tape *tape = aj_tape_load_bytes("altered", altered, file.length, ops, NULL);
            char *again = tape ? aj_tape_save_bytes(tape, &length, NULL) : NULL;
            if (tape) {
                assert_same_sections(again, length, altered, file.length);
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

TEST(altered_contents_are_never_trusted) {
    alter_each_byte(VERSION_1);
    alter_each_byte(VERSION_2);
    alter_each_byte(DATED);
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
    tape = record_arrays();
    tape->consts.items[0].setting.count--;
    assert_saves_but_is_refused(tape, "does not match its const");
    tape = record_dated();
    tape->dates.items[0].first = tape->dates.items[0].last + 1;
    assert_saves_but_is_refused(tape, "days of a date input");
    tape = record_dated();
    tape->consts.items[1].data = &(aj_datum){AJ_DATE_DATUM, .day = INT32_MAX};
    assert_saves_but_is_refused(tape, "no number, date, tenor or text");
}

TEST(a_missing_or_different_native_op_is_refused) {
    aj_text file = contents(VERSION_1);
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
        cmocka_unit_test(the_writer_follows_the_specification),
        cmocka_unit_test(the_version_2_file_still_loads),
        cmocka_unit_test(the_file_with_dates_and_text_still_loads),
        cmocka_unit_test(every_truncation_and_flipped_bit_is_refused),
        cmocka_unit_test(a_newer_version_is_refused),
        cmocka_unit_test(version_1_holds_no_later_opcode),
        cmocka_unit_test(an_array_must_fit_the_file_and_its_elements),
        cmocka_unit_test(altered_contents_are_never_trusted),
        cmocka_unit_test(what_the_recorder_refuses_is_refused),
        cmocka_unit_test(a_missing_or_different_native_op_is_refused),
        cmocka_unit_test(a_failed_write_keeps_the_old_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
