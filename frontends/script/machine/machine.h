/* The stack machine that runs a script's code, and so records its tape. machine.c has the loop, and
 * the other files of this folder have its steps.
 *
 * Whatever is on the stack belongs to it, so a step that fails has nothing to release. */
#ifndef AJ_SCRIPT_MACHINE_H
#define AJ_SCRIPT_MACHINE_H

#include "frontends/market/match.h"
#include "frontends/script/code.h"
#include "frontends/script/values/shape.h"

/* A node whose number the machine knows. It is one that is not finite, so that a run that it fails
 * can say which primitive and line it came from; or a count from dates that move. */
typedef struct traced {
    uint32_t node;
    bool is_from_dates;
    double number;
} traced;

typedef struct frame {
    const function *function;
    const instruction *at;
    size_t base;   /* where its variables start on the stack */
    int located;   /* the line that the tape was last told */
    aj_call *call; /* NULL at a file's top level */
    value result;  /* in a rule, once it has read `result` */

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
    AJ_VECTOR(aj_date) dates;         /* the date inputs */
    AJ_VECTOR(struct region) regions; /* see control.c */
    size_t trials;                    /* how many of those are the first run of a solve's block */
    uint64_t steps;
    size_t elements; /* in all its arrays */
    AJ_VECTOR(const instruction *) warned;
    aj_error error;

    /* For a file's top level only. */
    aj_script *script;
    unit *file;
    aj_match match;
    bool consts_only;
} machine;

/* Replaces its operands, on top of the stack, with its result. */
typedef bool (*machine_step)(machine *m);

/* The value `depth` below the top of the stack. */
static inline value *peek(machine *m, size_t depth) {
    return &m->stack.items[m->stack.count - 1 - depth];
}

/* Of the running built-in function, from 0. */
static inline value *argument_at(machine *m, size_t position) {
    return peek(m, m->frame->at->n - 1 - position);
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
/* Warns `ambiguous`, once for each instruction. */
AJ_PRINTF(2) void aj_machine_doubt(machine *m, const char *format, ...);
/* That, if paths differ in the array's labels. `what` is the function that takes them as alike. */
void aj_machine_doubt_labels(machine *m, const array *a, const char *what);
/* Whether the tape is still recording; if not, its error becomes the machine's. */
bool aj_machine_recorded(machine *m);
/* Refuses the instruction with the message of a call that failed. */
bool aj_machine_pass_on(machine *m, const aj_error *error);
/* `what` names the value in a refusal. */
bool aj_machine_need_kind(machine *m, const value *given, value_kind kind, const char *what);
/* Refuses a MISSING cell. */
bool aj_machine_need_cell(machine *m, const value *cell);
/* For where an empty cell is passed over: refuses only a bad one, such as #REF!. */
bool aj_machine_need_no_bad_cell(machine *m, const value *cell);

/* These keep to the limits. The second is for an array that is to be made, and spends its length.
 * The third counts elements as in use, until the caller takes them off `m->elements`. */
bool aj_machine_spend(machine *m, uint64_t steps);
bool aj_machine_reserve(machine *m, size_t count);
bool aj_machine_hold(machine *m, size_t count);
bool aj_machine_refuse_length(machine *m);

/* Replaces the top `taken` values with `result`, which the stack owns even on failure. */
bool aj_machine_yield(machine *m, size_t taken, value result);
void aj_machine_drop(machine *m, size_t count);
/* The top value, for the caller to release. */
static inline value aj_machine_pop(machine *m) { return m->stack.items[--m->stack.count]; }
/* Removes the `taken` values under the top one. */
bool aj_machine_keep_top(machine *m, size_t taken);
/* A variable's value, for the caller to release. In an op, one not yet set stands for a const. */
value aj_machine_read(machine *m, uint32_t number);
/* Refuses the instruction's variable if it is AMBIGUOUS. */
bool aj_machine_need_unambiguous(machine *m);
/* Moves the top of the stack into the instruction's variable. */
void aj_machine_store(machine *m);

/* Runs the first `length` instructions. What a call returns goes to aj_return. */
bool aj_machine_execute(machine *m, const function *code, size_t length, aj_call *call);
void aj_machine_free(machine *m);

/* ---- map.c ---- */

/* Runs a step for single values on the top `count`, element by element where they are arrays. */
bool aj_machine_map(machine *m, size_t count, machine_step step);

/* ---- known.c ---- */

/* Whether no input or draw went into `x`, and if so its number. */
bool aj_machine_known(const machine *m, aj_value x, double *number);
/* The same, but a count from dates that move is known too. Then they can no longer move. */
bool aj_machine_decide(machine *m, aj_value x, double *number);
/* Notes the number of the node `x`, if it is the last one recorded. */
bool aj_machine_trace(machine *m, aj_value x, double number, bool is_from_dates);
/* A primitive from I_ADD to I_ABS. Failure shows in aj_machine_recorded. */
aj_value aj_machine_compute(machine *m, opcode primitive, aj_value a, aj_value b);

/* `what` names the value in a refusal. */
bool aj_machine_need_known(machine *m, const value *given, const char *what, double *number);
bool aj_machine_need_whole(machine *m, const value *given, const char *what, double *number);
bool aj_machine_need_label(machine *m, const value *given, value *label);

/* ---- arithmetic.c, on single values ---- */

bool aj_machine_arithmetic(machine *m);
bool aj_machine_floor(machine *m);
bool aj_machine_modulo(machine *m);
bool aj_machine_power(machine *m);

/* ---- compare.c ---- */

/* For two values that are known, and are not both plain numbers. */
bool aj_machine_is_before(machine *m, const value *a, const value *b, bool *is_before);
bool aj_machine_is_equal(machine *m, const value *a, const value *b, bool *is_equal);
/* The greater for I_MAX, or the lesser for I_MIN, of two single values. */
bool aj_machine_extreme(machine *m, opcode which, value a, value b, value *extreme);

/* On single values. */
bool aj_machine_compare(machine *m);
bool aj_machine_select(machine *m);

bool aj_machine_require(machine *m);

/* ---- dates.c, on single values ---- */

bool aj_machine_date_arithmetic(machine *m, size_t operands);
bool aj_machine_years(machine *m);
bool aj_machine_adjust(machine *m);
bool aj_machine_add_business_days(machine *m);
bool aj_machine_business_days(machine *m);
bool aj_machine_schedule(machine *m);

/* ---- construct.c ---- */

/* Appends an element to the array on top of the stack, under a label that must be new to it. */
bool aj_machine_add_label(machine *m, const value *given, const value *element);

bool aj_machine_list(machine *m);
bool aj_machine_labelled_list(machine *m);
bool aj_machine_partials(machine *m);
bool aj_machine_fill(machine *m);
bool aj_machine_normals(machine *m);
bool aj_machine_labels(machine *m);

/* ---- index.c ---- */

bool aj_machine_index(machine *m);
bool aj_machine_slice(machine *m);
bool aj_machine_has(machine *m);
bool aj_machine_element(machine *m);
bool aj_machine_store_at(machine *m);

/* ---- reduce.c ---- */

bool aj_machine_len(machine *m);
bool aj_machine_dimensions(machine *m);
bool aj_machine_kind(machine *m);
bool aj_machine_sum(machine *m);
/* Of one array, or of two values. */
bool aj_machine_min_or_max(machine *m);
bool aj_machine_sort(machine *m);

/* ---- correlation.c ---- */

bool aj_machine_correlation_matrix(machine *m);
bool aj_machine_correlate(machine *m);

/* ---- across.c ---- */

bool aj_machine_expected(machine *m);
bool aj_machine_quantile(machine *m);
bool aj_machine_shortfall(machine *m);
bool aj_machine_control(machine *m);
bool aj_machine_regress(machine *m);
bool aj_machine_regress_on(machine *m);
bool aj_machine_exercise(machine *m);

/* ---- solve.c ---- */

bool aj_machine_solve(machine *m);
bool aj_machine_match(machine *m);
bool aj_machine_end_solve(machine *m, size_t *next);

/* ---- print.c ---- */

bool aj_machine_print(machine *m);

/* ---- merge.c ---- */

/* Makes `*kept` into `other` where `p` holds. So far it equals `earlier` there, so only what
 * differs from that needs a select. If no select can join them it becomes AMBIGUOUS. */
bool aj_machine_merge(machine *m, aj_predicate p, const value *other, const value *earlier,
                      value *kept);

/* ---- call.c ---- */

/* Both replace the top `count` values with the op's result. An array from the first takes the shape
 * `result`, unless that is NULL. */
bool aj_machine_apply(machine *m, const aj_op *op, size_t count, const shape *result);
bool aj_machine_call(machine *m, const definition *callee, size_t count);
/* Pushes an argument of the running op, or in a rule its result. */
bool aj_machine_argument(machine *m, size_t number);
bool aj_machine_result(machine *m);
/* The value's shape, with its labels in the order in which the running op's rule needs them. */
void aj_machine_shape_in_op(machine *m, const value *v, shape *s);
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

/* A trial is the run of a solve's block on its unknowns. Undoing it puts back the variables. */
bool aj_machine_open_trial(machine *m);
bool aj_machine_undo_trial(machine *m);
/* The I_SOLVE of the frame's innermost trial, or NULL. */
const instruction *aj_machine_trial(machine *m);
/* Refuses a match that only some inputs reach. */
bool aj_machine_need_whole_trial(machine *m);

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
