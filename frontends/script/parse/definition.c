/* The statements that define ops: `op`, `derivative`, `domain` and `use`. */
#include "frontends/script/parse/parser.h"

#include <math.h>

definition *aj_parse_find_op(const parser *p, const char *name) {
    size_t number = aj_names_find(&p->unit->op_names, name);
    return number < p->unit->ops.count ? p->unit->ops.items[number] : NULL;
}

static void check_free(parser *p, const char *name, place at) {
    const definition *earlier = aj_parse_find_op(p, name);
    if (earlier)
        aj_parse_refuse(p, at, "the op '%s' is defined twice; the first is at %s:%d", name,
                        earlier->body.unit->source.path, earlier->at.line);
}

static void make_visible(parser *p, definition *op) {
    if (!failed(p))
        aj_parse_allocated(p, aj_names_add(&p->unit->op_names, op->op.name) != AJ_NOT_FOUND &&
                                  aj_push(&p->unit->ops, op));
}

/* parameters = "(" [ name { "," name } ] ")" */
static size_t parameters(parser *p) {
    size_t count = 0;
    token opening = aj_parse_open(p, '(');
    for (bool more = p->token.kind != ')'; more; more = aj_parse_more(p, opening)) {
        token name = aj_parse_expect(p, T_NAME, "the name of a parameter");
        aj_scope_write(p, name, PARAMETER);
        if (++count > AJ_MAX_PARAMETERS)
            aj_parse_refuse(p, name.at, "an op is past the limit of %d parameters",
                            AJ_MAX_PARAMETERS);
    }
    aj_parse_close(p, opening);
    return count;
}

static void enter(parser *p, definition *op, function *code) {
    code->unit = p->unit;
    p->definition = op;
    p->function = code;
}

static bool has_return(const function *code) {
    for (size_t i = 0; i < code->code.count; i++)
        if (code->code.items[i].opcode == I_RETURN)
            return true;
    return false;
}

/* body = "=" value | block */
static void body(parser *p, token name) {
    if (p->token.kind == '=') {
        aj_parse_operator(p);
        aj_parse_return_value(p);
    } else {
        aj_parse_block(p);
        if (!has_return(p->function))
            aj_parse_refuse(p, name.at, "the block of %s has no 'return'", p->definition->op.name);
        aj_parse_emit(p, (instruction){.opcode = I_NO_RETURN, .at = p->previous.at});
    }
    p->definition = NULL;
    p->function = &p->unit->top;
}

static definition *new_definition(parser *p, token name) {
    const char *spelt = aj_parse_copy(p, name.at.offset, name.length);
    definition *op = aj_arena_array(&p->script->arena, 1, definition);
    if (!aj_parse_allocated(p, op && aj_push(&p->script->definitions, op)) || !op)
        return NULL;
    op->op = aj_op_defaults();
    op->op.name = spelt;
    op->op.macro = aj_script_macro;
    op->op.data = &op->from_c;
    op->from_c.definition = op;
    op->at = name.at;
    return op;
}

/* op = "op" name parameters body */
void aj_parse_op(parser *p) {
    token name = aj_parse_expect(p, T_NAME, "the op's name");
    definition *op = new_definition(p, name);
    if (!op)
        return;
    if (aj_parse_is_primitive(op->op.name))
        aj_parse_refuse(p, name.at, "'%s' is a primitive, which no op can replace", op->op.name);
    check_free(p, op->op.name, name.at);
    enter(p, op, &op->body);
    size_t count = parameters(p);
    op->op.parameters = op->parameters = aj_arena_array(&p->script->arena, count, aj_parameter);
    if (aj_parse_allocated(p, op->parameters) && !failed(p))
        op->op.parameter_count = count;
    for (size_t i = 0; op->parameters && i < op->op.parameter_count; i++)
        op->parameters[i] =
            (aj_parameter){.name = op->body.names.items[i], .shape = AJ_NUMBER_OR_ARRAY};
    body(p, name);
    make_visible(p, op);
}

/* The op of this file that a `derivative` or `domain` is about, or NULL. */
static definition *subject(parser *p, token name, const char *what) {
    spelling spelt = aj_parse_spelling(p, name);
    definition *op = aj_parse_find_op(p, spelt.text);
    if (op && op->body.unit == p->unit)
        return op;
    aj_error unknown;
    aj_names_refuse(&p->unit->op_names, "earlier op", spelt.text, &unknown);
    if (op || aj_parse_is_primitive(spelt.text) || aj_ops_find(p->script->given, spelt.text, NULL))
        aj_parse_refuse(p, name.at, "'%s' is defined elsewhere, and its %s belongs there",
                        spelt.text, what);
    else
        aj_parse_refuse(p, name.at, "%s", unknown.message);
    return NULL;
}

static void check_count(parser *p, const definition *op, token name, size_t count) {
    size_t wanted = op->op.parameter_count;
    if (count != wanted)
        aj_parse_refuse(p, name.at, "%s takes %zu argument%s, not %zu", op->op.name, wanted,
                        wanted == 1 ? "" : "s", count);
}

/* Parameters go by position, so the op's own names in another order would mislead. */
static void check_position(parser *p, const definition *op, place at, const char *name,
                           size_t position) {
    size_t in_op = aj_names_find(&op->body.names, name);
    if (in_op < op->op.parameter_count && in_op != position)
        aj_parse_refuse(p, at, "'%s' is parameter %zu of %s, not %zu", name, in_op + 1, op->op.name,
                        position + 1);
}

/* derivative = "derivative" name parameters body */
void aj_parse_derivative(parser *p) {
    token name = aj_parse_advance(p);
    definition *op = subject(p, name, "derivative");
    if (!op)
        return;
    if (op->op.rule)
        aj_parse_refuse(p, name.at, "the derivative of '%s' is defined twice", op->op.name);
    op->op.rule = aj_script_rule;
    enter(p, op, &op->rule);
    check_count(p, op, name, parameters(p));
    for (size_t i = 0; !failed(p) && i < op->op.parameter_count; i++)
        check_position(p, op, op->rule.variables.items[i].first_set, op->rule.names.items[i], i);
    body(p, name);
}

/* bound = [ "-" ] ( number | "inf" ) */
static double bound(parser *p) {
    double sign = aj_parse_accept(p, '-') ? -1 : 1;
    if (strcmp(aj_parse_spelling(p, p->token).text, "inf") != 0)
        return sign * aj_parse_expect(p, T_NUMBER, "a number or 'inf'").number;
    aj_parse_advance(p);
    return sign * INFINITY;
}

/* interval = "[" bound "," bound "]" */
static void interval(parser *p, aj_parameter *parameter) {
    token opening = aj_parse_open(p, '[');
    parameter->low = bound(p);
    aj_parse_expect(p, ',', "','");
    parameter->high = bound(p);
    aj_parse_close(p, opening);
    if (parameter->low >= parameter->high)
        aj_parse_refuse(p, opening.at, "the lower bound must be below the upper one");
}

/* shape = name [ "[" number "]" ] */
static void shape(parser *p, definition *op, size_t position) {
    token name = aj_parse_expect(p, T_NAME, "the name of a parameter");
    check_position(p, op, name.at, aj_parse_spelling(p, name).text, position);
    if (p->token.kind != '[')
        return;
    token opening = aj_parse_open(p, '[');
    token length = aj_parse_expect(p, T_NUMBER, "a length");
    aj_parse_close(p, opening);
    if (length.number < 1 || length.number > AJ_MAX_SCRIPT_ARRAY ||
        length.number != floor(length.number))
        aj_parse_refuse(p, length.at, "a length is a whole number from 1 to the limit of %d",
                        AJ_MAX_SCRIPT_ARRAY);
    if (failed(p) || position >= op->op.parameter_count)
        return;
    op->parameters[position].shape = AJ_ARRAY;
    op->parameters[position].length = (size_t)length.number;
}

/* domain = "domain" name "(" shape { "," shape } ")" "=" interval { "," interval } */
void aj_parse_domain(parser *p) {
    token name = aj_parse_advance(p);
    definition *op = subject(p, name, "domain");
    if (!op)
        return;
    if (op->has_domain)
        aj_parse_refuse(p, name.at, "the domain of '%s' is defined twice", op->op.name);
    op->has_domain = true;
    size_t count = 0;
    token opening = aj_parse_open(p, '(');
    do
        shape(p, op, count++);
    while (aj_parse_more(p, opening));
    aj_parse_close(p, opening);
    check_count(p, op, name, count);
    for (size_t i = 0; !failed(p) && i < count; i++) {
        if (p->token.kind != (i ? ',' : '='))
            aj_parse_unexpected(p, i ? "',' and an interval for the next parameter" : "'='");
        aj_parse_operator(p);
        interval(p, &op->parameters[i]);
    }
}

/* use = "use" string */
void aj_parse_use(parser *p) {
    place at = p->token.at;
    const char *path = aj_parse_string(p, "a path in double quotes");
    aj_error cause = {0};
    const unit *used = failed(p) ? NULL : aj_script_use(p->script, p->unit, path, &cause);
    if (!used) {
        aj_parse_allocated(p, cause.status != AJ_NO_MEMORY);
        aj_parse_refuse(p, at, "%s", cause.message);
        return;
    }
    for (size_t i = 0; i < used->ops.count; i++) {
        definition *op = used->ops.items[i];
        bool is_exported = op->body.unit == used && *op->op.name != '_';
        bool is_visible = aj_parse_find_op(p, op->op.name) == op;
        if (is_exported && !is_visible) {
            check_free(p, op->op.name, at);
            make_visible(p, op);
        }
    }
}
