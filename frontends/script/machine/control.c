/* The machine's steps for `if`, `and`, `or`, `for`, `break` and `return`.
 *
 * A tape has no branches. Under a condition on an input or draw, one side of an `if` runs and then
 * the other, and what either has set is selected at the end.
 *
 * After a `break` on some paths, the variables go on as on the paths that are still in the loop, so
 * counters stay known and nothing needs a select. A snapshot holds what the loop will leave. Each
 * further `break`, and the loop's end, bring into it just what has changed since the one before, on
 * the paths that had not left. A `return` does the same with one value, the op's result. */
#include "frontends/script/machine/snapshot.h"

#include <math.h>

typedef enum region_kind { BODY, LOOP, THEN_SIDE, ELSE_SIDE, RIGHT_OPERAND, TRIAL } region_kind;

/* Code that is running, and that only some paths may be in. A known `if` needs none. */
typedef struct region {
    region_kind kind;
    aj_predicate holds; /* on those paths, among the ones in the regions around it */
    aj_predicate guard; /* it and those regions all hold; see `frame.guarded` */
    const instruction *opening;
    size_t height; /* of the stack outside it */
    size_t loop;   /* the innermost LOOP around it, or else the BODY */

    const instruction *last_exit; /* from a LOOP or BODY, or NULL while no path has left */
    snapshot other;        /* the other side's state, what a LOOP will leave, or a TRIAL found */
    snapshot at_last_exit; /* of a LOOP */
    value result, last_returned; /* of a BODY */
} region;

/* ---- Regions ---- */

static region *region_at(machine *m, size_t number) { return &m->regions.items[number]; }
static region *innermost(machine *m) { return region_at(m, m->regions.count - 1); }

static size_t innermost_loop(machine *m) {
    const region *r = innermost(m);
    return r->kind == LOOP ? m->regions.count - 1 : r->loop;
}

static bool is_side(const region *r) { return r->kind == THEN_SIDE || r->kind == ELSE_SIDE; }
static bool has_snapshot(const region *r) {
    return is_side(r) || r->kind == TRIAL || (r->kind == LOOP && r->last_exit);
}

static bool open_region(machine *m, region_kind kind, aj_predicate holds, size_t height) {
    region r = {.kind = kind, .holds = holds, .opening = m->frame->at, .height = height};
    r.loop = kind == BODY ? m->regions.count : innermost_loop(m);
    if (!aj_push(&m->regions, r))
        return aj_fail_memory(&m->error);
    m->frame->snapshots += has_snapshot(&r);
    return true;
}

static void forget_guards_from(machine *m, size_t number) {
    m->frame->guarded = aj_smaller(m->frame->guarded, number);
}

static void close_region(machine *m) {
    region *r = innermost(m);
    if (has_snapshot(r)) {
        m->frame->snapshots--;
        aj_snapshot_clear(m, &r->other);
        aj_snapshot_clear(m, &r->at_last_exit);
    }
    m->trials -= r->kind == TRIAL;
    aj_value_release(m, &r->result);
    aj_value_release(m, &r->last_returned);
    forget_guards_from(m, --m->regions.count);
}

bool aj_machine_open_body(machine *m) {
    frame *f = m->frame;
    f->body = f->guarded = m->regions.count;
    f->callers_guard = aj_tape_guard(m->tape);
    return open_region(m, BODY, aj_truth(true), m->stack.count);
}

void aj_machine_close_body(machine *m) {
    while (m->regions.count > m->frame->body)
        close_region(m);
    aj_tape_set_guard(m->tape, m->frame->callers_guard);
}

/* Guards are joined only when asked for, since most branches hold no requirement and no op. */
void aj_machine_guard(machine *m) {
    frame *f = m->frame;
    for (; f->guarded < m->regions.count; f->guarded++) {
        region *r = region_at(m, f->guarded);
        r->guard = aj_and(f->guarded == f->body ? f->callers_guard : r[-1].guard, r->holds);
    }
    aj_tape_set_guard(m->tape, innermost(m)->guard);
}

bool aj_machine_need_every_path(machine *m, const char *keyword) {
    return !is_side(innermost(m)) ||
           aj_machine_refuse(m,
                             "'%s' cannot stand under a condition on an input or a draw (line %d); "
                             "declare it outside the 'if'",
                             keyword, innermost(m)->opening->at.line);
}

/* ---- Changes to variables ---- */

static bool save_for_sides(machine *m, uint32_t number) {
    for (region *r = innermost(m); r->kind != BODY; r--) {
        if (!is_side(r) && r->kind != TRIAL)
            continue;
        if (aj_snapshot_has(&r->other, number))
            break; /* and so do the sides around it */
        if (!aj_snapshot_save(m, &r->other, number))
            return false;
    }
    return true;
}

static bool save_for_loops(machine *m, uint32_t number) {
    for (region *r = region_at(m, innermost_loop(m)); r->kind == LOOP; r = region_at(m, r->loop))
        if (r->last_exit && !(aj_snapshot_save(m, &r->other, number) &&
                              aj_snapshot_save(m, &r->at_last_exit, number)))
            return false;
    return true;
}

bool aj_machine_will_set(machine *m, uint32_t number) {
    return !m->frame->snapshots || (save_for_sides(m, number) && save_for_loops(m, number));
}

bool aj_machine_assign(machine *m) {
    if (!aj_machine_will_set(m, m->frame->at->n))
        return false;
    aj_machine_store(m);
    return true;
}

/* ---- Conditions ---- */

static bool is_known(aj_predicate p) { return !p.margin.tape; }
static bool is_true(aj_predicate p) { return is_known(p) && (p.margin.number > 0) != p.is_negated; }

/* Of the condition on top of the stack. */
static bool need_no_known_nan(machine *m, const char *keyword) {
    double number;
    return !aj_machine_known(m, peek(m, 0)->condition.margin, &number) || !isnan(number) ||
           aj_machine_refuse(m, "'%s' cannot decide on NaN", keyword);
}

bool aj_machine_not(machine *m) {
    peek(m, 0)->condition = aj_not(peek(m, 0)->condition);
    return need_no_known_nan(m, "not");
}

/* An array of conditions skips and guards nothing. */
bool aj_machine_left_operand(machine *m, size_t *next) {
    bool is_and = m->frame->at->opcode == I_AND;
    if (peek(m, 0)->kind == ARRAY)
        return true;
    if (!need_no_known_nan(m, is_and ? "and" : "or"))
        return false;
    aj_predicate left = peek(m, 0)->condition, is_open = is_and ? left : aj_not(left);
    if (!is_known(left))
        return open_region(m, RIGHT_OPERAND, is_open, m->stack.count);
    if (!is_true(is_open))
        *next = m->frame->at->n;
    return true;
}

static bool join_pair(machine *m) {
    bool is_and = m->frame->at->n == I_AND;
    if (!need_no_known_nan(m, is_and ? "and" : "or"))
        return false;
    aj_predicate right = aj_machine_pop(m).condition, *left = &peek(m, 0)->condition;
    if (!is_known(*left))
        locate(m);
    *left = is_and ? aj_and(*left, right) : aj_or(*left, right);
    return aj_machine_recorded(m);
}

bool aj_machine_join(machine *m) {
    if (peek(m, 1)->kind == CONDITION && !is_known(peek(m, 1)->condition))
        close_region(m);
    return aj_machine_map(m, 2, join_pair);
}

/* ---- if ---- */

static const instruction *else_of(const machine *m, const region *side) {
    return &m->frame->function->code.items[side->opening->n - 1];
}

bool aj_machine_if(machine *m, size_t *next) {
    if (peek(m, 0)->kind == ARRAY)
        return aj_machine_refuse(m, "'if' needs one condition, not one for each element; compare "
                                    "min(a) or max(a), or use where");
    if (!need_no_known_nan(m, "if"))
        return false;
    aj_predicate condition = aj_machine_pop(m).condition;
    if (!is_known(condition))
        return open_region(m, THEN_SIDE, condition, m->stack.count);
    if (!is_true(condition))
        *next = m->frame->at->n;
    return true;
}

bool aj_machine_else(machine *m, size_t *next) {
    region *r = innermost(m);
    if (r->kind != THEN_SIDE || else_of(m, r) != m->frame->at) {
        *next = m->frame->at->n;
        return true;
    }
    r->kind = ELSE_SIDE;
    r->holds = aj_not(r->holds);
    forget_guards_from(m, m->regions.count - 1);
    return aj_snapshot_swap(m, &r->other);
}

/* A chain of `else if` ends all at once. Each select gets the line of its own condition. */
bool aj_machine_end_if(machine *m) {
    const instruction *end = m->frame->at, *code = m->frame->function->code.items;
    while (innermost(m)->kind == ELSE_SIDE && &code[else_of(m, innermost(m))->n] == end) {
        region *r = innermost(m);
        m->frame->at = r->opening;
        if (!aj_snapshot_restore_where(m, &r->other, aj_not(r->holds)))
            return false;
        close_region(m);
    }
    return true;
}

/* ---- for ---- */

static bool need_bounds(machine *m, double *from, double *to) {
    if (!aj_machine_need_whole(m, peek(m, 1), "a loop's bound", from) ||
        !aj_machine_need_whole(m, peek(m, 0), "a loop's bound", to))
        return false;
    /* Few loops are left early while recording, so one that is too long is refused at once. */
    if (*to - *from > AJ_MAX_SCRIPT_STEPS)
        return aj_machine_spend(m, AJ_MAX_SCRIPT_STEPS);
    return *from >= *to || fmax(-*from, *to) <= 0x1p53 ||
           aj_machine_refuse(m, "a loop's bound is past the limit of 2^53");
}

static bool start_range(machine *m) {
    double from, to;
    if (peek(m, 0)->kind == DATE)
        return aj_machine_refuse(m, "a loop over dates needs an array of them, as in 'for d in "
                                    "schedule(first, last, 1D)'");
    if (!need_bounds(m, &from, &to))
        return false;
    *peek(m, 1) = number_value(aj_number(from));
    *peek(m, 0) = number_value(aj_number(to));
    return true;
}

static bool start_array(machine *m) {
    if (peek(m, 0)->kind != ARRAY)
        return aj_machine_refuse(m,
                                 "a loop goes over an array, or a range as in 'for i in 0..n', "
                                 "but this is %s",
                                 aj_value_describe(peek(m, 0)).text);
    value elements = *peek(m, 0);
    *peek(m, 0) = number_value(aj_number(0));
    return aj_machine_yield(m, 0, elements);
}

bool aj_machine_for(machine *m) {
    return (m->frame->at->n ? start_array(m) : start_range(m)) &&
           open_region(m, LOOP, aj_truth(true), m->stack.count - 2);
}

/* The paths still in the loop would leave it with the variables as they are now. */
static bool update_exit_state(machine *m, region *loop) {
    bool ok = aj_snapshot_update_where(m, &loop->other, &loop->at_last_exit, loop->holds);
    aj_snapshot_clear(m, &loop->at_last_exit);
    return ok;
}

/* Closes the innermost region, and goes on at `target` with the state of its snapshot. */
static bool resume_from_snapshot(machine *m, size_t target, size_t *next) {
    region *r = innermost(m);
    snapshot state = r->other;
    r->other = (snapshot){0};
    aj_machine_drop(m, m->stack.count - r->height);
    close_region(m);
    bool ok = aj_snapshot_swap(m, &state);
    aj_snapshot_clear(m, &state);
    *next = target;
    return ok;
}

/* I_NEXT follows I_FOR. */
static size_t end_of_loop(const region *loop) { return loop->opening[1].n; }

bool aj_machine_next(machine *m, size_t *next) {
    double counter = peek(m, 1)->number.number++;
    const value *end = peek(m, 0);
    if (end->kind == NUMBER && counter < end->number.number)
        return aj_machine_yield(m, 0, number_value(aj_number(counter)));
    if (end->kind == ARRAY && counter < (double)end->array->count) {
        value element = aj_array_get(m, end->array, (size_t)counter);
        return aj_machine_need_cell(m, &element) &&
               aj_machine_yield(m, 0, aj_value_share(&element));
    }
    region *loop = innermost(m);
    if (loop->last_exit) {
        m->frame->at = loop->last_exit; /* whose line the selects get */
        if (!update_exit_state(m, loop))
            return false;
    }
    return resume_from_snapshot(m, end_of_loop(loop), next);
}

/* ---- solve ---- */

bool aj_machine_open_trial(machine *m) {
    bool ok = open_region(m, TRIAL, aj_truth(true), m->stack.count);
    m->trials += ok;
    return ok;
}

bool aj_machine_undo_trial(machine *m) { return resume_from_snapshot(m, 0, &(size_t){0}); }

const instruction *aj_machine_trial(machine *m) {
    const region *r = innermost(m);
    while (r->kind != TRIAL && r->kind != BODY)
        r--;
    return r->kind == TRIAL ? r->opening : NULL;
}

bool aj_machine_need_whole_trial(machine *m) {
    for (const region *r = innermost(m); r->kind != TRIAL; r--)
        if (!is_known(r->holds))
            return aj_machine_refuse(m,
                                     "'match' cannot stand under a condition on an input or an "
                                     "unknown (line %d); choose its two sides with where()",
                                     (r->last_exit ? r->last_exit : r->opening)->at.line);
    return true;
}

/* ---- break and return ---- */

/* Takes the paths that reach this instruction out of a LOOP or BODY. */
static bool remove_paths(machine *m, size_t number) {
    aj_predicate leaving = aj_truth(true);
    for (size_t inner = number + 1; inner < m->regions.count; inner++) {
        if (!is_known(region_at(m, inner)->holds))
            locate(m);
        leaving = aj_and(leaving, region_at(m, inner)->holds);
    }
    region *r = region_at(m, number);
    if (!is_known(leaving)) /* or else the region is about to close */
        r->holds = aj_and(r->holds, aj_not(leaving));
    r->last_exit = m->frame->at;
    forget_guards_from(m, number);
    return aj_machine_spend(m, m->regions.count - number - 1) && aj_machine_recorded(m);
}

/* No path goes on from here, so this finds the next place that some do reach. The side of an `if`
 * that remains needs no region: the paths of the other have been removed from one further out. */
static bool skip_unreachable(machine *m, size_t *next) {
    while (innermost(m)->kind == LOOP && !innermost(m)->last_exit)
        close_region(m);
    region *r = innermost(m);
    switch (r->kind) {
    case THEN_SIDE: return resume_from_snapshot(m, r->opening->n, next);
    case ELSE_SIDE: return resume_from_snapshot(m, else_of(m, r)->n, next);
    case LOOP: return resume_from_snapshot(m, end_of_loop(r), next);
    default: *next = SIZE_MAX; return aj_machine_hand_back(m, &r->result);
    }
}

bool aj_machine_break(machine *m, size_t *next) {
    size_t number = innermost_loop(m);
    region *loop = region_at(m, number);
    if (!update_exit_state(m, loop))
        return false;
    m->frame->snapshots += !loop->last_exit;
    return remove_paths(m, number) && skip_unreachable(m, next);
}

static bool update_result(machine *m, region *body) {
    if (!body->last_exit)
        body->result = aj_value_share(peek(m, 0));
    else if (!aj_machine_merge(m, body->holds, peek(m, 0), &body->last_returned, &body->result))
        return false;
    aj_value_release(m, &body->last_returned);
    body->last_returned = aj_machine_pop(m);
    return body->result.kind != AMBIGUOUS ||
           aj_machine_refuse(m, "the op's result %s; compare the 'return' at line %d",
                             body->result.ambiguity.cause, body->last_exit->at.line);
}

bool aj_machine_return(machine *m, size_t *next) {
    size_t body = m->frame->body;
    return update_result(m, region_at(m, body)) && remove_paths(m, body) &&
           skip_unreachable(m, next);
}
