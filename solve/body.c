/* The body is what the residuals and requirements compute from the unknowns. Whatever else they
 * read stays on the tape, where it is computed once and has its own derivatives, and comes in as a
 * parameter. */
#include "solve/solver.h"

enum { ON_UNKNOWN = 1, READ = 2, IN_BODY = ON_UNKNOWN | READ };

typedef struct cutter {
    aj_tape *tape, *body;
    aj_id first; /* the first unknown; the next two are by node from there on */
    uint8_t *marks;
    aj_id *names;
    aj_names imported; /* the numbers of the other nodes that the body has met */
    aj_ids imported_names;
    aj_ids *parameters;
    aj_id site; /* the tape's, that the body is at */
} cutter;

static const aj_node *node_at(const cutter *c, aj_id id) {
    return &c->tape->program.nodes.items[id];
}

static aj_id operand_of(const cutter *c, aj_id id, size_t k) {
    return aj_operands(&c->tape->program, node_at(c, id))[k];
}

static bool has_marks(const cutter *c, aj_id id, unsigned marks) {
    return id >= c->first && (c->marks[id - c->first] & marks) == marks;
}

static void mark(cutter *c, const aj_open_solve *solve) {
    aj_id end = (aj_id)c->tape->program.nodes.count;
    memset(c->marks, IN_BODY, solve->unknowns);
    for (size_t r = solve->first_residual; r < c->tape->residuals.count; r++)
        c->marks[c->tape->residuals.items[r] - c->first] = IN_BODY;
    for (aj_id id = c->first; id < end; id++)
        for (size_t k = 0; k < node_at(c, id)->count; k++)
            if (has_marks(c, operand_of(c, id, k), ON_UNKNOWN))
                c->marks[id - c->first] |=
                    node_at(c, id)->op == AJ_OP_REQUIRE ? IN_BODY : ON_UNKNOWN;
    for (aj_id id = end; id-- > c->first;)
        for (size_t k = 0; has_marks(c, id, IN_BODY) && k < node_at(c, id)->count; k++)
            if (operand_of(c, id, k) >= c->first)
                c->marks[operand_of(c, id, k) - c->first] |= READ;
}

/* ---- Copying ---- */

static aj_value copy(cutter *c, aj_id id, bool is_cell);

static aj_value add_input(cutter *c) {
    char name[24];
    aj_format(name, sizeof name, "#%zu", c->body->inputs.count);
    return aj_input(c->body, name, 0);
}

/* A row is no number, so it cannot be a parameter. Nor can a cell, since a read must be sure to lie
 * within its row. */
static aj_value import(cutter *c, aj_id id) {
    const aj_node *node = node_at(c, id);
    if (node->op == AJ_OP_CONST)
        return aj_constant(c->body, c->tape->program.constants.items[node->immediate]);
    if (node->op == AJ_OP_ROW || node->op == AJ_OP_FIND)
        return copy(c, id, false);
    aj_tape_allocated(c->body, aj_push(c->parameters, id));
    return add_input(c);
}

static aj_value import_once(cutter *c, aj_id id) {
    char key[16];
    aj_format(key, sizeof key, "%u", id);
    size_t known = aj_names_find(&c->imported, key);
    if (known != AJ_NOT_FOUND)
        return (aj_value){c->body, NAN, c->imported_names.items[known]};
    aj_value value = import(c, id);
    aj_tape_allocated(c->body, aj_push(&c->imported_names, value.node) &&
                                   aj_names_add(&c->imported, key) != AJ_NOT_FOUND);
    return value;
}

static aj_value value_in_body(cutter *c, aj_id id, bool is_cell) {
    aj_opcode op = node_at(c, id)->op;
    if (is_cell && (op == AJ_OP_ADD || op == AJ_OP_MUL))
        return copy(c, id, true);
    return has_marks(c, id, IN_BODY) ? (aj_value){c->body, NAN, c->names[id - c->first]}
                                     : import_once(c, id);
}

static aj_node like(cutter *c, const aj_node *node) {
    aj_node own = {.op = node->op, .count = node->count, .immediate = node->immediate};
    if (aj_has_native(node->op))
        own.immediate = aj_tape_native(c->body, &c->tape->natives.items[node->immediate]);
    if (aj_has_message(node->op))
        own.immediate = aj_tape_string(c->body, c->tape->strings.items[node->immediate]);
    return own;
}

static aj_value copy(cutter *c, aj_id id, bool is_cell) {
    const aj_node *node = node_at(c, id);
    if (node->site != c->site)
        aj_tape_locate_like(c->body, c->tape, c->site = node->site);
    aj_value *operands = calloc(node->count, sizeof *operands);
    aj_tape_allocated(c->body, operands != NULL);
    for (size_t k = 0; operands && aj_tape_recording(c->body) && k < node->count; k++)
        operands[k] =
            value_in_body(c, operand_of(c, id, k), is_cell || (node->op == AJ_OP_READ && k));
    aj_value value = aj_record_node(c->body, like(c, node), operands);
    free(operands);
    return value;
}

/* On the tape the unknowns are NaN, so their requirements hold only in the body. */
static void move_to_body(cutter *c, aj_id id) {
    aj_node *node = &c->tape->program.nodes.items[id];
    if (aj_has_trait(node->op, AJ_ACROSS))
        aj_tape_fail(c->tape, "a value across paths cannot depend on the unknowns of a solve");
    c->names[id - c->first] = copy(c, id, false).node;
    if (node->op == AJ_OP_REQUIRE)
        *node = (aj_node){AJ_OP_STOP, node->flags | AJ_IN_RULE, 1, node->first, 0, node->site};
}

static void cut(cutter *c, const aj_open_solve *solve) {
    mark(c, solve);
    for (size_t i = 0; i < solve->unknowns; i++)
        c->names[i] = add_input(c).node;
    for (aj_id id = c->first + (aj_id)solve->unknowns; id < c->tape->program.nodes.count; id++)
        if (has_marks(c, id, IN_BODY) && aj_tape_recording(c->body))
            move_to_body(c, id);
    for (size_t r = solve->first_residual; r < c->tape->residuals.count; r++) {
        char name[24];
        aj_format(name, sizeof name, "#%zu", c->body->outputs.count);
        aj_output(c->body, name, value_in_body(c, c->tape->residuals.items[r], false));
    }
}

aj_tape *aj_cut_body(aj_tape *tape, aj_ids *parameters) {
    const aj_open_solve *solve = &tape->solves.items[tape->solves.count - 1];
    size_t count = tape->program.nodes.count - solve->first_unknown;
    cutter c = {.tape = tape,
                .body = aj_tape_new(NULL),
                .first = solve->first_unknown,
                .marks = calloc(count, sizeof *c.marks),
                .names = calloc(count, sizeof *c.names),
                .parameters = parameters};
    if (aj_tape_allocated(tape, c.body && c.marks && c.names) && c.body && c.marks && c.names)
        cut(&c, solve);
    if (c.body && c.body->error.status)
        aj_tape_refuse(tape, c.body->error.status, "%s", aj_tape_cause(c.body));
    free(c.marks);
    free(c.names);
    aj_names_free(&c.imported);
    free(c.imported_names.items);
    if (aj_tape_recording(tape))
        return c.body;
    aj_tape_free(c.body);
    return NULL;
}
