/* Custom ops: defining them, and applying them while recording.
 *
 * An op is a macro that records primitives or other ops, a macro with a rule for its partial
 * derivatives, or a native C function with a rule. docs/guides/add-an-op.md compares them. */
#ifndef ADJOIN_OPS_H
#define ADJOIN_OPS_H

#include <adjoin/record.h>
#include <string.h>

#define AJ_MAX_PARAMETERS 256
#define AJ_MAX_OP_DEPTH 200 /* ops being expanded inside one another */

typedef struct aj_op aj_op;

/* ---- Arguments and results ---- */

/* One `value`, or an array of `count` `items`. */
typedef struct aj_operand {
    bool is_array;
    aj_value value;
    const aj_value *items;
    size_t count;
} aj_operand;

static inline aj_operand aj_scalar(aj_value value) {
    aj_operand operand = {false, value, NULL, 1};
    return operand;
}
#define aj_scalar(x) aj_scalar(AJ_VALUE(x))

/* Borrows the items. */
static inline aj_operand aj_array(const aj_value *items, size_t count) {
    aj_operand operand = {true, aj_number(0), items, count};
    return operand;
}

/* ---- Writing a macro or a rule ---- */

/* One use of an op. Only the library makes these, so the struct may grow. */
typedef struct aj_call {
    aj_tape *tape; /* record here: op checks expand an op on tapes of their own */
    const aj_op *op;
    const aj_operand *arguments; /* one per parameter, each of the declared shape */
    void *data;
} aj_call;

/* A macro ends by giving aj_return its result. A rule gives it the partial derivatives: for each
 * element of the result in turn, one by each element of each argument. Either may call
 * aj_tape_fail instead, which fails only that tape. A rule cannot make a draw. */
typedef void (*aj_macro)(aj_call *call);

/* Copies the operand. */
AJ_API void aj_return(aj_call *call, aj_operand result);
/* In a rule, the op's result, which lasts until the rule ends. The first request may run the same
 * rule once more, inside this one, so that the result has a derivative for second order. */
AJ_API aj_operand aj_call_result(aj_call *call);
/* A condition on the arguments. As aj_require, but a known failure is refused under any guard. */
AJ_API void aj_call_require(aj_call *call, aj_value condition, const char *message);

/* ---- Defining ops ---- */

typedef enum aj_shape { AJ_NUMBER, AJ_ARRAY, AJ_NUMBER_OR_ARRAY } aj_shape;

typedef struct aj_parameter {
    const char *name;
    aj_shape shape;
    /* The rest tells op checks what to try, and restricts no caller. */
    double low, high; /* either may be infinite; equal bounds stand for every number */
    size_t length;    /* of an array; 0 leaves it open */
} aj_parameter;

struct aj_op {
    size_t size;
    const char *name;
    const aj_parameter *parameters;
    size_t parameter_count;

    /* Give exactly one of these three. */
    aj_macro macro;
    aj_value (*unary)(aj_value x); /* a macro of one number, which needs no `parameters` */
    /* Gets the elements of all arguments in a row, on any thread. It needs a rule. */
    void (*native)(const double *arguments, size_t count, double *results, void *data);

    aj_macro rule;
    void *data;      /* for a native op, it must last as long as any kernel that calls it */
    void *rule_data; /* NULL gives the rule `data` too */
    /* A promise that the first derivative is continuous, whatever max, abs or select is inside. */
    bool smooth;

    /* For a native op only. */
    size_t result_length; /* of its result if that is an array, else 0 */
    uint32_t version;     /* a saved tape links to the op by name and version */
    /* Source that defines `void op_NAME(real arguments[N], real results[M])`, where `real` is the
     * kernel's type. GLSL marks the second parameter `out`. Without it that backend refuses. */
    const char *cuda, *glsl;

    /* For op checks, where bounds cannot describe the domain: moves a point sampled within the
     * bounds into it. `numbers` holds the elements of all arguments in a row. */
    void (*into_domain)(double *numbers, size_t count, void *data);

    /* For listings; any may be NULL. */
    const char *description, *domain, *accuracy;
};

static inline aj_op aj_op_defaults(void) {
    aj_op op;
    memset(&op, 0, sizeof op);
    op.size = sizeof op;
    return op;
}

/* A `native` that calls a function such as libm's, which takes 1 to AJ_MOST_DOUBLES doubles and
 * returns one. The op's `data` points to an aj_any_function that holds it, and each parameter is a
 * number. More arguments give NaN. */
enum { AJ_MOST_DOUBLES = 4 };
typedef void (*aj_any_function)(void);
AJ_API void aj_native_of_doubles(const double *arguments, size_t count, double *results,
                                 void *data);

/* A registry that holds the standard ops; NULL without memory. Wherever a registry is only read,
 * NULL stands for the standard ops, and several threads may share it. */
AJ_API aj_ops *aj_ops_new(void);
/* A registry that holds the ops of `base`, which must outlast it, and may shadow them. */
AJ_API aj_ops *aj_ops_extend(const aj_ops *base);
AJ_API void aj_ops_free(aj_ops *ops);

/* Copies the definition with its text and parameters, and returns the copy, which is the op's
 * handle. It may shadow a standard op, but a name cannot be added twice. */
AJ_API const aj_op *aj_ops_add(aj_ops *ops, const aj_op *definition, aj_error *error);
AJ_API const aj_op *aj_ops_add_unary(aj_ops *ops, const char *name, aj_value (*macro)(aj_value x),
                                     aj_error *error);
/* Gives a rule to an op that was added to this registry and has none. */
AJ_API bool aj_ops_add_rule(aj_ops *ops, const char *name, aj_macro rule, void *rule_data,
                            aj_error *error);
/* Adds an op of another registry, which must outlast this one. Doing so again changes nothing. */
AJ_API bool aj_ops_import(aj_ops *ops, const aj_op *op, aj_error *error);

/* NULL for an unknown name, with an error that suggests the nearest. */
AJ_API const aj_op *aj_ops_find(const aj_ops *ops, const char *name, aj_error *error);
/* The ops in turn, from 0, and then NULL: the standard ones, then the rest as they were added.
 * Those that are shadowed are listed too. */
AJ_API const aj_op *aj_ops_at(const aj_ops *ops, size_t index);
AJ_API bool aj_op_is_standard(const aj_op *op);

/* ---- Applying ops ---- */

/* Expands an op, given its handle. An error sticks to the tape, and the result is then NaN. If the
 * result is an array, release it with aj_operand_free. A standard op on known numbers needs no
 * tape, and then gives NaN where it would have failed one. */
AJ_API aj_operand aj_apply(aj_tape *tape, const aj_op *op, const aj_operand *arguments,
                           size_t count);
/* The same by name, in the tape's registry. */
AJ_API aj_operand aj_apply_named(aj_tape *tape, const char *name, const aj_operand *arguments,
                                 size_t count);
/* Only for what those two return; it does nothing to a number. */
AJ_API void aj_operand_free(aj_operand result);

/* An op of one number, by name in the registry of x's tape. A known number has no tape and so
 * finds only the standard ops: pass it through aj_constant for one of your own. */
AJ_API aj_value aj_unary(const char *name, aj_value x);
#define aj_unary(name, x) aj_unary(name, AJ_VALUE(x))

#endif
