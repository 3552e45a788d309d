/* Recording a valuation on a tape, and reading what a tape holds.
 *
 * A recording error (mixed tapes, a name used twice, no memory) sticks to the tape and surfaces at
 * aj_tape_ok or aj_compile, so expressions nest freely. One thread records a tape at a time. */
#ifndef ADJOIN_RECORD_H
#define ADJOIN_RECORD_H

#include <adjoin/base.h>

typedef struct aj_ops aj_ops;
typedef struct aj_tape aj_tape;

/* A node of `tape` or, where `tape` is NULL, a `number` that is known while recording. Arithmetic
 * on known numbers gives a known number. */
typedef struct aj_value {
    aj_tape *tape;
    double number;
    uint32_t node;
} aj_value;

static inline aj_value aj_number(double number) {
    aj_value value = {NULL, number, 0};
    return value;
}

/* AJ_VALUE(x) takes a value or a plain number, as do the operands of the calls below. */
static inline aj_value aj_same_value(aj_value value) { return value; }
#ifdef __cplusplus
static inline aj_value aj_same_value(double number) { return aj_number(number); }
#define AJ_VALUE(x) aj_same_value(x)
#else
#define AJ_VALUE(x) _Generic((x), aj_value : aj_same_value, default : aj_number)(x)
#endif

/* `ops` must last while the tape is being recorded; NULL stands for the standard ops. Returns NULL
 * only without memory, and every recording call accepts that NULL. */
AJ_API aj_tape *aj_tape_new(const aj_ops *ops);
AJ_API void aj_tape_free(aj_tape *tape);
/* The registry that the tape was made with. */
AJ_API const aj_ops *aj_tape_ops(const aj_tape *tape);

/* False, with the first error, once recording has failed. */
AJ_API bool aj_tape_ok(const aj_tape *tape, aj_error *error);
/* That error's message without the outermost file and line, for a front end that shows the place
 * its own way. It lasts as long as the tape, and is NULL while recording has not failed. */
AJ_API const char *aj_tape_cause(const aj_tape *tape);
/* Fails the recording, unless it has already. The message gains the current file and line. */
AJ_API void aj_tape_fail(aj_tape *tape, const char *message);
/* The same with AJ_NO_MEMORY, for a macro whose own allocation failed. */
AJ_API void aj_tape_fail_memory(aj_tape *tape);
/* Says where the nodes recorded from now on come from, for errors and warnings. */
AJ_API void aj_tape_locate(aj_tape *tape, const char *file, int line);

/* An input gets a Greek and can change between runs. For arrays, see adjoin/arrays.h. */
AJ_API aj_value aj_input(aj_tape *tape, const char *name, double value);
/* Changes the value that an input has in runs that do not give it one. */
AJ_API void aj_tape_set_input(aj_tape *tape, const char *name, double value);
AJ_API void aj_output(aj_tape *tape, const char *name, aj_value value);
/* A number as a node, so that arithmetic on it is recorded and a NaN that it causes is located. */
AJ_API aj_value aj_constant(aj_tape *tape, double number);

/* Draws are numbered in the order recorded. C leaves the order of arguments open, so make one draw
 * per statement. */
AJ_API aj_value aj_normal(aj_tape *tape);
AJ_API aj_value aj_uniform(aj_tape *tape);
/* Whether a draw went into the value. */
AJ_API bool aj_is_random(aj_value value);

AJ_API aj_value aj_add(aj_value a, aj_value b);
AJ_API aj_value aj_sub(aj_value a, aj_value b);
AJ_API aj_value aj_mul(aj_value a, aj_value b);
AJ_API aj_value aj_div(aj_value a, aj_value b);
AJ_API aj_value aj_neg(aj_value x);
AJ_API aj_value aj_exp(aj_value x);
AJ_API aj_value aj_log(aj_value x);
AJ_API aj_value aj_sqrt(aj_value x);
/* The slope at 0 is 0. */
AJ_API aj_value aj_abs(aj_value x);
/* At a tie each operand gets half the slope. NaN in either passes on. */
AJ_API aj_value aj_max(aj_value a, aj_value b);
AJ_API aj_value aj_min(aj_value a, aj_value b);
/* `a` where `condition > 0`, else `b`; NaN if the condition is. Where a draw goes into the
 * condition, Greeks include the jump between them. */
AJ_API aj_value aj_select(aj_value condition, aj_value a, aj_value b);
/* aj_select with a promise that `a` and `b` meet where the condition is 0, so no jump is sought. */
AJ_API aj_value aj_piecewise(aj_value condition, aj_value a, aj_value b);

/* The value `v` with no derivative. */
AJ_API aj_value aj_stop(aj_value v);
/* The value `v` with derivative `dv + partial * dx`. */
AJ_API aj_value aj_attach(aj_value v, aj_value x, aj_value partial);
/* Fails any run whose inputs do not make `condition > 0`. A known number is checked at once.
 * One that depends on a draw fails no run: a result warns of the share of paths that break it.
 * For one that holds under a condition, see aj_tape_set_guard. */
AJ_API void aj_require(aj_tape *tape, aj_value condition, const char *message);

#define aj_output(tape, name, x) aj_output(tape, name, AJ_VALUE(x))
#define aj_add(a, b) aj_add(AJ_VALUE(a), AJ_VALUE(b))
#define aj_sub(a, b) aj_sub(AJ_VALUE(a), AJ_VALUE(b))
#define aj_mul(a, b) aj_mul(AJ_VALUE(a), AJ_VALUE(b))
#define aj_div(a, b) aj_div(AJ_VALUE(a), AJ_VALUE(b))
#define aj_neg(x) aj_neg(AJ_VALUE(x))
#define aj_exp(x) aj_exp(AJ_VALUE(x))
#define aj_log(x) aj_log(AJ_VALUE(x))
#define aj_sqrt(x) aj_sqrt(AJ_VALUE(x))
#define aj_abs(x) aj_abs(AJ_VALUE(x))
#define aj_max(a, b) aj_max(AJ_VALUE(a), AJ_VALUE(b))
#define aj_min(a, b) aj_min(AJ_VALUE(a), AJ_VALUE(b))
#define aj_select(c, a, b) aj_select(AJ_VALUE(c), AJ_VALUE(a), AJ_VALUE(b))
#define aj_piecewise(c, a, b) aj_piecewise(AJ_VALUE(c), AJ_VALUE(a), AJ_VALUE(b))
#define aj_stop(v) aj_stop(AJ_VALUE(v))
#define aj_attach(v, x, p) aj_attach(AJ_VALUE(v), AJ_VALUE(x), AJ_VALUE(p))
#define aj_require(tape, c, message) aj_require(tape, AJ_VALUE(c), message)

/* A setting that shaped the recording, such as a step count, kept for the run record. */
typedef struct aj_const {
    const char *name;
    const double *values;
    size_t count;
    bool is_array;
} aj_const;

AJ_API void aj_tape_note_const(aj_tape *tape, const aj_const *setting);
/* Adds a warning, at the current file and line, to every kernel compiled from the tape. */
AJ_API void aj_tape_warn(aj_tape *tape, const char *kind, const char *message);

/* These add to what aj_print_path gives for the paths that meet the tape's guard. They change no
 * result, and a saved tape does not keep them. */
AJ_API void aj_print_text(aj_tape *tape, const char *text);
AJ_API void aj_print_value(aj_tape *tape, aj_value value);
/* Whether either was called. */
AJ_API bool aj_tape_prints(const aj_tape *tape);

/* Inputs, outputs and consts count from 0 in the order recorded. Past the end, a name or const is
 * NULL and a value is NaN. */
AJ_API size_t aj_tape_nodes(const aj_tape *tape);
AJ_API size_t aj_tape_draws(const aj_tape *tape);
AJ_API size_t aj_tape_inputs(const aj_tape *tape);
AJ_API const char *aj_tape_input_name(const aj_tape *tape, size_t input);
AJ_API double aj_tape_input_value(const aj_tape *tape, size_t input);
AJ_API size_t aj_tape_find_input(const aj_tape *tape, const char *name);
AJ_API size_t aj_tape_outputs(const aj_tape *tape);
AJ_API const char *aj_tape_output_name(const aj_tape *tape, size_t output);
AJ_API size_t aj_tape_find_output(const aj_tape *tape, const char *name);
AJ_API size_t aj_tape_consts(const aj_tape *tape);
AJ_API const aj_const *aj_tape_const(const aj_tape *tape, size_t index);

/* Identifies the calculation in 32 hex digits: nodes, constants, and the names of inputs, outputs
 * and native ops, but neither input values nor source lines. */
#define AJ_HASH_SIZE 33
AJ_API void aj_tape_hash(const aj_tape *tape, char hash[AJ_HASH_SIZE]);

#endif
