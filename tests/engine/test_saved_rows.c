/* Look-up and fits in saved tapes. Files are written here from docs/tape-format.md, without the
 * writer. */
#include "engine/tape/format.h"
#include "tests/support/random_tape.h"

#define FIXTURE SOURCE_DIR "/tests/engine/lookup.tape"

/* The format's own numbers. */
enum { CONST = 0, NORMAL = 2, ADD = 4, SUB = 5, MUL = 6, STOP = 16, ATTACH = 17 };
enum { ROW = 26, FIND = 27, READ = 28, QUANTILE = 38, FIT = 40, COEFFICIENT = 42 };

/* Its fields are `u32`, but for a constant's. */
typedef struct saved_node {
    uint8_t op, fields;
    double field[5];
} saved_node;

/* Every file starts with these nodes. CELL is from 0 to 2, and so just fits THREE. */
enum { ONE, ZERO, DRAW, KNOTS, CELL, THREE, NEXT };
static const saved_node start[] = {{CONST, 1, {1}},          {CONST, 1, {0}},
                                   {NORMAL, 0, {0}},         {ROW, 2, {1, ONE}},
                                   {FIND, 2, {KNOTS, DRAW}}, {ROW, 4, {3, ONE, ONE, ONE}}};

static void put_nodes(aj_text *file, const saved_node *nodes, size_t count) {
    for (const saved_node *node = nodes; node < nodes + count; node++) {
        aj_put_u8(file, node->op);
        aj_put_u8(file, 0);  /* flags */
        aj_put_u32(file, 0); /* site */
        for (size_t f = 0; f < node->fields; f++)
            if (node->op == CONST)
                aj_put_f64(file, node->field[f]);
            else
                aj_put_u32(file, (uint32_t)node->field[f]);
    }
}

static void put_empty_sections(aj_text *file, int count) {
    while (count--)
        aj_put_u32(file, 0);
}

/* The last node is the output. With a `why` of NULL, the file must load. */
static void check_file(const char *why, const saved_node *nodes, size_t count) {
    aj_text file = {0};
    aj_wire_begin(&file, &(aj_envelope){"saved tape", "\211AJT\r\n\032\n", 2});
    put_empty_sections(&file, 3);
    aj_put_u32(&file, NEXT + count);
    put_nodes(&file, start, NEXT);
    put_nodes(&file, nodes, count);
    aj_put_u32(&file, 1);
    aj_put_string(&file, "y");
    aj_put_u32(&file, NEXT + count - 1);
    put_empty_sections(&file, 5);
    size_t length;
    aj_error error;
    char *bytes = aj_wire_seal(&file, &length, NULL);
    aj_tape *tape = aj_tape_load_bytes("rows.tape", bytes, length, NULL, &error);
    free(bytes);
    assert_succeeds(tape || why, error);
    if (why) {
        assert_null(tape);
        assert_int_equal(error.status, AJ_INVALID);
        assert_mentions(error.message, why);
    }
    aj_tape_free(tape);
}

#define CHECK(why, ...)                                                                            \
    check_file(why, (saved_node[]){__VA_ARGS__},                                                   \
               sizeof(saved_node[]){__VA_ARGS__} / sizeof(saved_node))

TEST(a_read_must_be_sure_to_lie_in_its_row) {
    const char *outside = "a read may lie outside its row";
    const saved_node read_next = {READ, 2, {THREE, NEXT}};
    CHECK(NULL, {READ, 2, {THREE, CELL}});
    CHECK(NULL, {CONST, 1, {2}}, read_next);
    CHECK(NULL, {MUL, 2, {CELL, ONE}}, read_next);
    CHECK(outside, {READ, 2, {KNOTS, CELL}});
    CHECK(outside, {READ, 2, {THREE, DRAW}});
    CHECK(outside, {ADD, 2, {CELL, ONE}}, read_next);
    CHECK(outside, {SUB, 2, {CELL, ONE}}, read_next);
    CHECK(outside, {MUL, 2, {ZERO, DRAW}}, read_next);
    const double bad_cells[] = {3, -1, 0.5, NAN, INFINITY};
    for (size_t i = 0; i < AJ_COUNT(bad_cells); i++)
        CHECK(outside, {CONST, 1, {bad_cells[i]}}, read_next);
}

TEST(a_row_is_no_number) {
    const char *confused = "a row stands where a number should";
    CHECK(confused, {ADD, 2, {THREE, ONE}});
    CHECK(confused, {STOP, 1, {THREE}});
    CHECK(confused, {FIND, 2, {KNOTS, KNOTS}});
    CHECK(confused, {FIND, 2, {ONE, DRAW}});
    CHECK(confused, {READ, 2, {ONE, ZERO}});
    CHECK(confused, {ROW, 2, {1, KNOTS}});
    CHECK("a row cannot be an output", {ROW, 2, {1, ONE}});
}

TEST(a_row_has_entries_and_no_draw_in_them) {
    CHECK("a row or a fit is empty", {ROW, 1, {0}});
    CHECK("malformed", {ROW, 2, {1 << 20, ONE}});
    CHECK("malformed", {ROW, 2, {1, NEXT}});
    CHECK("cannot depend on a draw", {ROW, 2, {1, CELL}});
    CHECK("cannot depend on a draw", {ATTACH, 3, {ONE, ONE, DRAW}}, {ROW, 2, {1, NEXT}});
}

TEST(a_fit_is_followed_by_just_its_coefficients) {
    const saved_node fit = {FIT, 5, {4, ONE, DRAW, ONE, DRAW}},
                     coefficient = {COEFFICIENT, 1, {NEXT}};
    CHECK(NULL, fit, coefficient, coefficient);
    CHECK("lacks some of its coefficients", fit);
    CHECK("lacks some of its coefficients", fit, coefficient);
    CHECK("lacks some of its coefficients", fit, coefficient, {CONST, 1, {1}}, coefficient);
    CHECK("does not follow its fit", fit, coefficient, coefficient, coefficient);
    CHECK("does not follow its fit", fit, {COEFFICIENT, 1, {DRAW}}, coefficient);
    CHECK("does not follow its fit", {COEFFICIENT, 1, {ONE}});
    CHECK("from 1 function", {FIT, 3, {2, ONE, DRAW}});
    CHECK("a row stands where a number should", {FIT, 4, {3, ONE, DRAW, THREE}}, coefficient);
    CHECK("cannot depend on a draw", {QUANTILE, 2, {DRAW, DRAW}});
}

TEST(the_compilers_own_opcodes_are_refused) {
    for (int op = READ + 1; op < AJ_OPCODE_COUNT; op++)
        if (!aj_has_trait(op, AJ_SAVED))
            CHECK("unknown opcode", {op, 3, {ONE, ONE, ONE}});
}

/* lookup.tape is lookup.adj as first saved. Later releases must open it, so never record it again.
 * x lies a quarter of the way from ys[2] = 4 to ys[3] = 9, and the draw stays within that segment.
 */
TEST(the_file_with_look_up_and_trigonometry_still_loads) {
    aj_error error;
    aj_tape *tape = aj_tape_load(FIXTURE, NULL, &error);
    assert_succeeds(tape, error);
    char hash[AJ_HASH_SIZE];
    aj_tape_hash(tape, hash);
    assert_string_equal(hash, "5a975087759fa161f786208b0e208ac3");
    aj_result *result = run_tape(tape, NULL, 100);
    assert_close(aj_result_value(result, "wave").value, sin(5.25), 1e-14, 0);
    assert_close(aj_result_greek(result, "wave", "x").value, 5 * cos(5.25), 1e-14, 0);
    assert_close(aj_result_greek(result, "wave", "ys[3]").value, 0.25 * cos(5.25), 1e-14, 0);
    assert_close(aj_result_value(result, "angle").value, atan(cos(2.25)), 1e-14, 0);
    double u = aj_result_value(result, "u").value;
    assert_close(aj_result_value(result, "line").value, 4 + 5 * u, 1e-14, 0);
    assert_close(aj_result_greek(result, "line", "ys[3]").value, u, 1e-14, 0);
    aj_result_free(result);
    aj_tape_free(tape);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_read_must_be_sure_to_lie_in_its_row),
        cmocka_unit_test(a_row_is_no_number),
        cmocka_unit_test(a_row_has_entries_and_no_draw_in_them),
        cmocka_unit_test(a_fit_is_followed_by_just_its_coefficients),
        cmocka_unit_test(the_compilers_own_opcodes_are_refused),
        cmocka_unit_test(the_file_with_look_up_and_trigonometry_still_loads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
