/* The coverage gate: every primitive and standard op has reference values from mpmath, and every
 * available backend meets them with hoisting off. */
#include "tests/support/testing.h"

#include "backends/backend.h"
#include "codegen/passes/differentiate.h"
#include "conformance/ops/checked_op.h"

#include <float.h>

enum { MOST_ARGUMENTS = 24, MOST_SUBJECTS = 128, MOST_INPUTS = 1024 };

typedef struct row {
    const char *op;
    double tolerance, arguments[MOST_ARGUMENTS], value, second, slopes[MOST_ARGUMENTS];
} row;

static const row rows[] = {
#include "tests/ops/reference.inc"
};

/* Subject n has output n, and these inputs. */
typedef struct subject {
    const char *name;
    size_t first, count;
} subject;

typedef struct suite {
    aj_tape *tape;
    subject subjects[MOST_SUBJECTS];
    size_t count;
} suite;

static aj_value new_input(aj_tape *tape) {
    char name[32];
    aj_format(name, sizeof name, "x%zu", aj_tape_inputs(tape));
    return aj_input(tape, name, 1);
}

static void add_subject(suite *s, const char *name, size_t first, aj_value result) {
    char output[32]; /* an op may have the name of a primitive */
    aj_format(output, sizeof output, "y%zu", s->count);
    aj_output(s->tape, output, result);
    s->subjects[s->count] = (subject){name, first, aj_tape_inputs(s->tape) - first};
    assert_that(s->subjects[s->count].count <= MOST_ARGUMENTS && ++s->count < MOST_SUBJECTS);
}

static void add_primitive(suite *s, aj_opcode op) {
    aj_value x[3];
    aj_node node = {.op = op, .count = aj_primitives[op].operands};
    size_t first = aj_tape_inputs(s->tape);
    for (size_t k = 0; k < node.count; k++)
        x[k] = new_input(s->tape);
    add_subject(s, aj_primitives[op].name, first, aj_record_node(s->tape, node, x));
}

static void add_op(suite *s, const aj_op *op) {
    aj_value values[MOST_ARGUMENTS], *next = values;
    aj_operand arguments[MOST_ARGUMENTS];
    size_t first = aj_tape_inputs(s->tape);
    for (size_t p = 0; p < op->parameter_count; p++) {
        size_t length = aj_larger(op->parameters[p].length, 1);
        assert_that(next + length <= values + MOST_ARGUMENTS);
        for (size_t i = 0; i < length; i++)
            next[i] = new_input(s->tape);
        arguments[p] =
            op->parameters[p].shape == AJ_ARRAY ? aj_array(next, length) : aj_scalar(*next);
        next += length;
    }
    aj_operand result = aj_apply(s->tape, op, arguments, op->parameter_count);
    aj_value sum = result.value;
    for (size_t r = 0; result.is_array && r < result.count; r++)
        sum = aj_add(sum, aj_mul((double)r + 1, result.items[r]));
    add_subject(s, op->name, first, sum);
    aj_operand_free(result);
}

/* A GPU's compiler may take many minutes over an op this large, and runs the same primitives in the
 * others. */
static bool is_huge(const aj_op *op) {
    suite alone = {.tape = aj_tape_new(NULL)};
    add_op(&alone, op);
    size_t nodes = aj_tape_nodes(alone.tape);
    aj_tape_free(alone.tape);
    return nodes > 4000;
}

/* With `only`, it holds that one subject. */
static void record_suite(suite *s, const char *only, bool is_for_gpu) {
    *s = (suite){.tape = aj_tape_new(NULL)};
#define OPCODE(NAME, ...) AJ_OP_##NAME,
    static const aj_opcode primitives[] = {AJ_ARITHMETIC(OPCODE) AJ_FUNCTIONS(OPCODE)};
    for (size_t i = 0; i < AJ_COUNT(primitives); i++) {
        const char *name = aj_primitives[primitives[i]].name;
        bool is_wanted = !aj_ops_find(NULL, name, NULL) && (!only || strcmp(name, only) == 0);
        bool is_a_users = primitives[i] < AJ_OP_STOP || aj_is_function(primitives[i]);
        if (is_a_users && is_wanted)
            add_primitive(s, primitives[i]);
    }
    const aj_op *op;
    for (size_t i = 0; (op = aj_ops_at(NULL, i)); i++)
        if (only ? strcmp(op->name, only) == 0 : !is_for_gpu || !is_huge(op))
            add_op(s, op);
    assert_that(aj_tape_inputs(s->tape) <= MOST_INPUTS);
}

static bool fits_float(double x) { return x == 0 || (fabs(x) > 1e-30 && fabs(x) < 1e30); }

/* Rounding the arguments to float must leave them in the domain, and the figures within reach. */
static bool suits_fp32(const row *r) {
    bool fits = fits_float(r->value) && fits_float(r->second);
    for (size_t i = 0; i < MOST_ARGUMENTS; i++)
        fits &= fits_float(r->arguments[i]) && fits_float(r->slopes[i]) &&
                (fabs(r->arguments[i]) == 1 || fabs(fabs(r->arguments[i]) - 1) > 1e-4);
    return fits;
}

/* The subject's nth row, or NULL. */
static const row *row_of(const subject *it, size_t n, aj_precision precision) {
    for (const row *r = rows; r < rows + AJ_COUNT(rows); r++)
        if (strcmp(r->op, it->name) == 0 && (precision == AJ_FP64 || suits_fp32(r)) && !n--)
            return r;
    return NULL;
}

typedef struct trial {
    const char *backend;
    aj_precision precision;
    size_t misses;
} trial;

static void expect(trial *t, const row *r, const char *figure, double got, double want,
                   double allowed) {
    if (isinf(want) ? !isfinite(got) : fabs(got - want) <= allowed + DBL_MIN)
        return;
    t->misses++;
    print_error("%s: the %s of %s(%.17g, %g, ...) is %.17g, not %.17g\n", t->backend, figure, r->op,
                r->arguments[0], r->arguments[1], got, want);
}

/* In fp32 the arguments are rounded first, which moves each figure by the next derivative. */
static void expect_row(trial *t, const row *r, size_t count, double value, const double *slopes) {
    bool single = t->precision == AJ_FP32;
    double moved = 0, steepest = 0;
    for (size_t i = 0; i < count; i++) {
        moved += fabs(r->arguments[i] * r->slopes[i]);
        steepest = fmax(steepest, fabs(r->slopes[i]));
    }
    expect(t, r, "value", value, r->value,
           single ? 16 * FLT_EPSILON * (fabs(r->value) + moved) : r->tolerance * fabs(r->value));
    /* A slope that is a sum of terms may cancel to 0, and keeps their rounding. */
    double rounding = count > 1 ? 4 * DBL_EPSILON * steepest : 0;
    for (size_t i = 0; i < count; i++)
        expect(t, r, "slope", slopes[i], r->slopes[i],
               single ? 1e-3 * steepest : r->tolerance * fabs(r->slopes[i]) + rounding);
}

/* Binds each subject's nth row, or its first if it has run out. False once they all have. */
static bool bind_rows(const suite *s, size_t n, aj_precision precision, double *point) {
    bool any = false;
    for (const subject *it = s->subjects; it < s->subjects + s->count; it++) {
        const row *r = row_of(it, n, precision);
        any |= r != NULL;
        r = r ? r : row_of(it, 0, precision);
        if (!r)
            fail_here("%s has no reference values: add it to scripts/reference_values.py",
                      it->name);
        memcpy(point + it->first, r->arguments, it->count * sizeof *point);
    }
    return any;
}

static double figures[MOST_SUBJECTS * (1 + MOST_INPUTS)];

static void hold_to_references(const char *backend, aj_precision precision) {
    if (!aj_backend_probe(backend, 0).available)
        skip();
    suite s;
    record_suite(&s, NULL, aj_backend_named(backend, NULL)->is_gpu);
    aj_compile_options options = aj_compile_defaults();
    options.backend = backend;
    options.precision = precision;
    options.no_hoist = true;
    aj_error error;
    aj_kernel *kernel = aj_compile(s.tape, &options, &error);
    assert_succeeds(kernel, error);
    trial t = {backend, precision, 0};
    double point[MOST_INPUTS];
    for (size_t n = 0; bind_rows(&s, n, precision, point); n++) {
        assert_succeeds(aj_run_at_point(kernel, point, figures, &error), error);
        for (size_t o = 0; o < s.count; o++) {
            const subject *it = &s.subjects[o];
            const double *own = figures + o * (1 + aj_tape_inputs(s.tape));
            if (row_of(it, n, precision))
                expect_row(&t, row_of(it, n, precision), it->count, *own, own + 1 + it->first);
        }
    }
    aj_kernel_free(kernel);
    aj_tape_free(s.tape);
    assert_int_equal(t.misses, 0);
}

static void in_fp64(void **backend) { hold_to_references(*backend, AJ_FP64); }
static void in_fp32(void **backend) { hold_to_references(*backend, AJ_FP32); }

/* Near an inflection a second derivative is a difference, so it is held to the slope's scale too.
 */
static void check_second_derivatives(trial *t, const char *name) {
    suite s;
    record_suite(&s, name, false);
    const subject *it = s.subjects;
    aj_error error;
    aj_tape *tape = aj_tape_with_tangents(s.tape, &it->first, 1, &error);
    assert_succeeds(tape, error);
    aj_compile_options options = aj_compile_defaults();
    const char *input = aj_tape_input_name(tape, it->first);
    options.backend = "bytecode";
    options.greeks = &input;
    options.greek_count = 1;
    aj_kernel *kernel = aj_compile(tape, &options, &error);
    assert_succeeds(kernel, error);
    const double *of_tangent = figures + 1 + it->count;
    const row *r;
    for (size_t n = 0; (r = row_of(it, n, AJ_FP64)); n++) {
        assert_succeeds(aj_run_at_point(kernel, r->arguments, figures, &error), error);
        expect(t, r, "second derivative", of_tangent[1], r->second,
               fmax(1e-11, r->tolerance) * fabs(r->second) + 1e-13 * fabs(r->slopes[0]));
    }
    aj_kernel_free(kernel);
    aj_tape_free(tape);
    aj_tape_free(s.tape);
}

TEST(second_derivatives) {
    suite s;
    record_suite(&s, NULL, false);
    trial t = {"bytecode", AJ_FP64, 0};
    for (size_t o = 0; o < s.count; o++)
        check_second_derivatives(&t, s.subjects[o].name);
    aj_tape_free(s.tape);
    assert_int_equal(t.misses, 0);
}

int main(void) {
    const struct CMUnitTest second_order[] = {cmocka_unit_test(second_derivatives)};
    int failures = cmocka_run_group_tests(second_order, NULL, NULL);
    const aj_backend *backend;
    for (size_t b = 0; (backend = aj_backend_at(b)); b++) {
        const struct CMUnitTest tests[] = {
            cmocka_unit_test_prestate(in_fp64, (void *)backend->name),
            cmocka_unit_test_prestate(in_fp32, (void *)backend->name)};
        failures +=
            _cmocka_run_group_tests(backend->name, tests, 1 + backend->has_fp32, NULL, NULL);
    }
    return failures;
}
