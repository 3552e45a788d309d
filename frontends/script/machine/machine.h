/* The stack machine that runs a script's code, and so records its tape. machine.c has the loop,
 * arithmetic.c numbers, array_steps.c arrays, call.c ops, control.c branches and loops, and
 * declare.c inputs, consts and outputs.
 *
 * Whatever is on the stack belongs to it, so a step that fails has nothing to release. */
#ifndef AJ_SCRIPT_MACHINE_H
#define AJ_SCRIPT_MACHINE_H

#include "frontends/market/match.h"
#include "frontends/script/values/array.h"
#include "frontends/script/code.h"

#include <adjoin/predicates.h>

/* An AMBIGUOUS variable was left with different shapes on different paths, and cannot be read. */
typedef enum value_kind { UNSET, NUMBER, ARRAY, CONDITION, AMBIGUOUS } value_kind;

typedef struct value {
    value_kind kind;
    union {
        aj_value number;
        aj_predicate condition;
        struct {
            const char *cause; /* the rest of a sentence that starts with the variable */
            int line;
        } ambiguity;
        array array;
    };
} value;

/* A number that is known but not finite. It is also a node, so that a run that it fails can say
 * which primitive and line it came from. */
typedef struct traced {
    uint32_t node;
    double number;
} traced;

typedef struct frame {
    const function *function;
    const instruction *at;
    size_t base;   /* where its variables start on the stack */
    int located;   /* the line that the tape was last told */
    aj_call *call; /* NULL at a file's top level */

    /* For control.c. */
    size_t body;      /* its first region */
    size_t guarded;   /* the regions before this one have their guards */
    size_t snapshots; /* how many of its regions have one */
    aj_predicate callers_guard;
} frame;

typedef struct machine {
    aj_tape *tape;
    frame *frame;
    AJ_VECTOR(value) stack;
    AJ_VECTOR(traced) traces;         /* in order of node */
    AJ_VECTOR(struct region) regions; /* see control.c */
    value returned;                   /* see call.c */
    uint64_t steps;
    size_t elements; /* in all its arrays */
    aj_error error;

    /* For a file's top level only. */
    aj_script *script;
    unit *file;
    aj_match match;
    bool consts_only;
} machine;

static inline value number_value(aj_value number) {
    return (value){.kind = NUMBER, .number = number};
}

/* The value `depth` below the top of the stack. */
static inline value *peek(machine *m, size_t depth) {
    return &m->stack.items[m->stack.count - 1 - depth];
}

static inline value *variable_at(machine *m, size_t number) {
    return &m->stack.items[m->frame->base + number];
}

static inline const char *variable_name(const machine *m) {
    return m->frame->function->names.items[m->frame->at->n];
}

/* Says where the nodes to come are from. */
static inline void locate(machine *m) {
    frame *f = m->frame;
    if (f->located == f->at->at.line)
        return;
    f->located = f->at->at.line;
    aj_tape_locate(m->tape, f->function->unit->source.path, f->located);
}

/* ---- machine.c ---- */

/* Fails at the current instruction, and yields false. */
AJ_PRINTF(2) void aj_machine_set_error(machine *m, const char *format, ...);
#define aj_machine_refuse(...) (aj_machine_set_error(__VA_ARGS__), aj_false())
/* Whether the tape is still recording; if not, its error becomes the machine's. */
bool aj_machine_recorded(machine *m);
bool aj_machine_spend(machine *m, uint64_t steps);

/* Replaces the top `taken` values with `result`, which the stack owns even on failure. */
bool aj_machine_yield(machine *m, size_t taken, value result);
void aj_machine_drop(machine *m, size_t count);
/* A variable's value, for the caller to release. In an op, one not yet set stands for a const. */
value aj_machine_read(machine *m, uint32_t number);
/* Refuses the instruction's variable if it is AMBIGUOUS. */
bool aj_machine_need_unambiguous(machine *m);
/* Moves the top of the stack into the instruction's variable. */
void aj_machine_store(machine *m);

/* Runs the first `length` instructions. What a call returns goes to aj_return. */
bool aj_machine_execute(machine *m, const function *code, size_t length, aj_call *call);
void aj_machine_free(machine *m);

/* ---- arithmetic.c ---- */

/* Whether no input or draw went into `x`, and if so its number. */
bool aj_machine_known(const machine *m, aj_value x, double *number);
/* Notes that the node `x`, the last one recorded, has a known value. */
bool aj_machine_trace(machine *m, aj_value x, double number);
/* These check the value `depth` below the top; `what` names it in a refusal. */
bool aj_machine_need_number(machine *m, size_t depth);
bool aj_machine_need_whole(machine *m, size_t depth, const char *what, double *number);
/* A primitive from I_ADD to I_ABS. Failure shows in aj_machine_recorded. */
aj_value aj_machine_compute(machine *m, opcode primitive, aj_value a, aj_value b);

bool aj_machine_arithmetic(machine *m);
bool aj_machine_floor(machine *m);
bool aj_machine_modulo(machine *m);
bool aj_machine_power(machine *m);
bool aj_machine_compare(machine *m);
bool aj_machine_select(machine *m);
bool aj_machine_require(machine *m);

/* ---- array_steps.c ---- */

/* Whether another array of this length is within the limits. */
bool aj_machine_reserve(machine *m, size_t count);
/* Pushes a new array, and returns its items for the caller to fill; NULL on failure. */
aj_value *aj_machine_push_array(machine *m, size_t count);
/* Removes the `taken` values under the top one. */
bool aj_machine_keep_top(machine *m, size_t taken);
/* The same value with one more holder, for the caller to release. */
value aj_machine_share(const value *shared);
void aj_machine_release(machine *m, value *released);
/* Flattens the arrays among the top `count` values. */
bool aj_machine_flatten(machine *m, size_t count);
/* Borrowing views of one as the other. Only a flat array's items can be read through an operand. */
value aj_machine_value(aj_operand operand);
aj_operand aj_machine_operand(const value *viewed);

bool aj_machine_list(machine *m);
bool aj_machine_index(machine *m);
bool aj_machine_element(machine *m);
bool aj_machine_store_at(machine *m);
bool aj_machine_fill(machine *m);
bool aj_machine_normals(machine *m);
bool aj_machine_len(machine *m);
bool aj_machine_sum(machine *m);

/* ---- call.c ---- */

/* Both replace the top `count` values with the op's result. */
bool aj_machine_apply(machine *m, const aj_op *op, size_t count);
bool aj_machine_call(machine *m, const definition *callee, size_t count);
/* The running op's argument, for the caller to release. */
value aj_machine_argument(machine *m, size_t number);
/* Gives the running op's result to whoever called it. */
bool aj_machine_hand_back(machine *m, value *result);

/* ---- control.c ---- */

/* Around the run of a frame. The second is needed even if the first fails. */
bool aj_machine_open_body(machine *m);
void aj_machine_close_body(machine *m);
/* Tells the tape which paths reach this instruction, for the requirements to come. */
void aj_machine_guard(machine *m);
/* Refuses a declaration that only some paths reach. */
bool aj_machine_need_every_path(machine *m, const char *keyword);
/* Comes before each change to a variable or to one of its elements. */
bool aj_machine_will_set(machine *m, uint32_t number);

/* `next` is the instruction to run next, which these may change. */
bool aj_machine_assign(machine *m);
bool aj_machine_not(machine *m);
bool aj_machine_left_operand(machine *m, size_t *next);
bool aj_machine_join(machine *m);
bool aj_machine_if(machine *m, size_t *next);
bool aj_machine_else(machine *m, size_t *next);
bool aj_machine_end_if(machine *m);
bool aj_machine_for(machine *m);
bool aj_machine_next(machine *m, size_t *next);
bool aj_machine_break(machine *m, size_t *next);
bool aj_machine_return(machine *m, size_t *next);

/* ---- declare.c ---- */

bool aj_machine_input(machine *m);
bool aj_machine_const(machine *m);
bool aj_machine_output(machine *m);

#endif
