/* A parsed script: postfix code for a stack machine, with every name already resolved.
 *
 * The code is flat because a tree would be as deep as its longest sum, and generated scripts have
 * long ones. The last instruction of an expression is its root, which is all the parser asks. */
#ifndef AJ_SCRIPT_CODE_H
#define AJ_SCRIPT_CODE_H

#include "base/names.h"
#include "frontends/script/source.h"
#include "frontends/script/values/value.h"

#include <adjoin/ops.h>
#include <adjoin/script.h>

/* Each shows what it takes from the stack, and what it leaves there. */
typedef enum opcode {
    I_NUMBER,   /* -> `number` */
    I_DATE,     /* -> the date on `day` */
    I_TENOR,    /* -> `tenor` */
    I_TEXT,     /* -> `text` */
    I_LOAD,     /* -> variable `n` */
    I_RESULT,   /* -> the op's value, in a rule */
    I_INDEX,    /* array, i -> element */
    I_SLICE,    /* array, from, to -> array */
    I_ELEMENT,  /* subscripts -> subscripts, that element of variable `n` */
    I_LIST,     /* `n` values -> array */
    I_LABELLED, /* `n` pairs of a label and a value -> array */
    I_PARTIALS, /* `n` numbers or arrays -> their elements in a row */
    I_ADD,      /* a, b -> value; so on to I_MIN, which like I_MAX takes `n` */
    I_SUB,
    I_MUL,
    I_DIV,
    I_MAX,
    I_MIN,
    I_NEG, /* x -> value; so on to I_ABS */
    I_EXP,
    I_LOG,
    I_SQRT,
    I_ABS,
    I_MODULO,    /* a, b -> number */
    I_POWER,     /* a, b -> number, by `op` unless b is whole */
    I_NORMAL,    /* -> draw */
    I_UNIFORM,   /* -> draw */
    I_DRAWS,     /* -> how many draws were made so far, which `fill` takes first */
    I_BUILTIN,   /* `n` arguments -> the result of `builtin` */
    I_WHERE,     /* condition, a, b -> number */
    I_PIECEWISE, /* condition, a, b -> number */
    I_APPLY,     /* `n` arguments -> the result of `op` */
    I_CALL,      /* `n` arguments -> the result of `callee` */
    I_COMPARE,   /* a, b -> condition, by the token `n` */
    I_NOT,       /* condition -> its opposite */
    I_AND,       /* condition -> itself, and a jump to `n` if it is known to be false */
    I_OR,        /* condition -> itself, and a jump to `n` if it is known to be true */
    I_JOIN,      /* condition, condition -> both or either, as `n` is I_AND or I_OR */
    I_IF,        /* condition -> ; the other side starts at `n`, just after its I_ELSE */
    I_ELSE,      /* the end of a side; `n` is its I_END_IF */
    I_END_IF,    /* the end of a chain of `if` and `else` */
    I_JUMP,      /* to `n` */
    I_FOR,       /* from, to -> next, to; or with `n` 1, array -> next, array */
    I_NEXT,  /* next, end -> next + 1, end, the counter or element; or nothing and a jump to `n` */
    I_BREAK, /* out of the innermost loop */
    I_STORE, /* x -> ; into variable `n` */
    I_STORE_AT,  /* subscripts, x -> ; into an element of variable `n` */
    I_NOTHING,   /* -> the default of a declaration, or the bound of a slice, that has none */
    I_INPUT,     /* default -> ; declares variable `n` */
    I_CONST,     /* default -> ; declares variable `n` */
    I_OUTPUT,    /* x -> ; declares variable `n` */
    I_REQUIRE,   /* condition, `n` values -> ; with the message `text`, and then those */
    I_SOLVE,     /* guess -> guess; and the unknowns into variable `n` */
    I_MATCH,     /* a, b -> ; for the I_SOLVE at `n` */
    I_END_SOLVE, /* guess -> ; the first time, it solves and goes back past the I_SOLVE at `n` */
    I_PRINT,     /* `n` values -> */
    I_RETURN,    /* x -> */
    I_NO_RETURN  /* the end of an op's block */
} opcode;

enum builtin_trait {
    IS_PRIMITIVE = 1, /* no op may shadow it */
    DRAWS = 2,
    GIVES_CONDITION = 4,
    READS_ARRAY = 8, /* as its first argument */
    IS_ELEMENTWISE = 16
};

/* A function of the language that is not an op. */
typedef struct builtin {
    const char *name;
    uint8_t least, most; /* arguments */
    uint8_t traits;
    uint8_t calendar; /* which argument is one, from 1; or 0 */
    opcode opcode;
    bool (*step)(struct machine *m); /* for I_BUILTIN */
} builtin;

/* NULL past the last. */
const builtin *aj_builtin_at(size_t index);
/* NULL for an unknown name. */
const builtin *aj_builtin_named(const char *name);

typedef struct instruction {
    opcode opcode;
    uint32_t n;
    place at;
    union {
        double number;
        int32_t day;
        aj_tenor tenor;
        struct {
            uint32_t subscripts;
            bool starts_from_zero; /* under a new label, as for `+=` */
        };
        const builtin *builtin;
        bool is_continuous; /* a comparison that is in `piecewise` or `require` */
        const char *text;
        const aj_op *op;
        const struct definition *callee;
    };
} instruction;

typedef enum role { UNDEFINED, PLAIN, PARAMETER, INPUT, CONST, OUTPUT } role;

typedef struct variable {
    role role;
    bool is_read, is_counter, is_looping, is_assigned;
    place first_read, first_set;
    size_t setting;               /* an input's or const's number in the unit's `settings` */
    const struct variable *outer; /* in an op: the const that it stands for until it is set */
    bool is_declared;             /* its declaration has run */
    value value;                  /* of a const */
} variable;

/* A file's top level, an op's body or a rule. Parameters are its first variables. */
typedef struct function {
    const struct unit *unit;
    AJ_VECTOR(instruction) code;
    aj_names names;
    AJ_VECTOR(variable) variables; /* one per name */
} function;

/* What a script's op gets as its `data`. */
typedef struct invocation {
    const struct definition *definition;
    struct machine *machine; /* the one that calls it, or NULL for a call from C */
    bool has_failed;         /* with an error that points inside the op */
    size_t arguments;        /* where they start on that machine's stack */
    value returned;          /* to that machine, by the op's body */
} invocation;

typedef struct definition {
    aj_op op;
    aj_parameter *parameters; /* the op's, while they are still being inferred */
    invocation from_c;
    function body, rule;
    place at;
    bool has_domain;
} definition;

/* One file. */
typedef struct unit {
    source source;
    aj_text text;
    const char *identity; /* its real path, by which it is loaded once */
    bool is_library, is_shipped, is_loaded;
    function top;
    aj_names settings; /* its inputs and consts */
    aj_names op_names;
    AJ_VECTOR(definition *) ops; /* one per name: its own, and those of the files it uses */
} unit;

struct aj_script {
    const aj_ops *given;
    AJ_VECTOR(unit *) units; /* the main file first */
    AJ_VECTOR(definition *) definitions;
    aj_arena arena;
    aj_ops *registry; /* for aj_script_ops */

    /* Used only while loading. */
    aj_tape *tape;
    const aj_market *market; /* the main file's, or NULL */
    size_t depth;            /* of `use` */
    size_t warnings;
    uint64_t steps;
    aj_error error;
};

/* Loads the file that `user` names in a `use`, unless it is loaded already. On failure it gives
 * NULL, with `cause` set if the fault lies in the `use`, and the script's error otherwise. */
const unit *aj_script_use(aj_script *script, const unit *user, const char *path, aj_error *cause);

/* Fills a unit from its source, or sets the script's error. */
bool aj_script_parse(aj_script *script, unit *file);

/* Runs a unit's top level on the script's tape, or with `consts_only` just enough of it. */
bool aj_script_run(aj_script *script, unit *file, const aj_market *market, bool consts_only);

/* The macro and the rule of every op that a script defines. */
void aj_script_macro(aj_call *call);
void aj_script_rule(aj_call *call);

/* "; did you mean 'x'?" with the nearest name that `code` can read, or "". */
typedef struct hint {
    char text[96];
} hint;
hint aj_script_hint(const function *code, const char *name);

#endif
