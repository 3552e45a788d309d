/* The one walker that prints a rolled program as source, in what vector C, CUDA-C and GLSL have in
 * common. A dialect is a few settings here and a prelude, which must define:
 *
 *     real, word          a value of a path or a vector of paths; a 32-bit unsigned integer
 *     FUNCTION(name)      the head of a function from `word at` to a `word`
 *     CALL(name, ways)    runs such a function on `at`, for every path in hand
 *     SCHEDULE(i)         a word of the schedule
 *     NUMBER(x)           a literal as a real; INFINITE and NOT_A_NUMBER are reals too
 *     TABLE(i), CONSTANT(i)
 *     WORK(slot, way), NORMAL(draw, way), UNIFORM(draw, way), STORE(slot, way, value)
 *     exp, max, ...       with a prefix, each primitive of a kernel that has no symbol. One that
 * has an effect takes the way as a last argument.
 *
 * The walker defines a function per body, and `run_schedule`, which runs from word `at`, 1 at
 * first, and returns where the columns' slots start. No text from a user enters the source. */
#ifndef AJ_CODEGEN_EMIT_H
#define AJ_CODEGEN_EMIT_H

#include "codegen/roll/roll.h"

typedef struct aj_dialect aj_dialect;

struct aj_dialect {
    const char *declare;        /* what declares a variable: "real", or "precise real" */
    const char *prefix;         /* of the primitives' names */
    const char *literal_suffix; /* "", "f" or "LF" */
    bool fp32;                  /* literals are rounded to float */
    /* How many independent reals a body works on at once, to hide latency; NULL means 1. With more,
     * each variable is an array and the prelude defines `exp_each(array, ways)`. */
    unsigned (*ways)(const aj_dialect *dialect, const aj_rolled *rolled, const aj_body *body);
    /* Whether what never varies in the schedule is printed rather than read. A GPU can then keep
     * slots in registers, at the price of a new source for each length of a loop. */
    bool specialises;
    bool calls_div; /* in place of writing `/` */
};

/* A call to native op `n` is printed as `native_n(a, b, ...)`, for the dialect to define. */
void aj_emit_rolled(const aj_rolled *rolled, const aj_dialect *dialect, aj_text *text);

/* Whether the program calls the tape's native op `n`. */
bool aj_rolled_calls(const aj_rolled *rolled, size_t native);

#endif
