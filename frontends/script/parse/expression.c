/* Expressions, from the tightest binding to the loosest. */
#include "frontends/script/parse/parser.h"

typedef struct builtin {
    const char *name;
    opcode opcode;
    uint8_t arguments;
    bool is_primitive;
} builtin;

static const builtin builtins[] = {
    {"normal", I_NORMAL, 0, true},    {"uniform", I_UNIFORM, 0, true},
    {"exp", I_EXP, 1, true},          {"log", I_LOG, 1, true},
    {"sqrt", I_SQRT, 1, true},        {"abs", I_ABS, 1, true},
    {"max", I_MAX, 2, true},          {"min", I_MIN, 2, true},
    {"where", I_WHERE, 3, true},      {"piecewise", I_PIECEWISE, 3, true},
    {"floor", I_FLOOR, 1, false},     {"fill", I_FILL, 2, false},
    {"normals", I_NORMALS, 1, false}, {"len", I_LEN, 1, false},
    {"sum", I_SUM, 1, false},
};

static void expression(parser *p);
static void unary(parser *p);

static const builtin *find_builtin(const char *name) {
    for (size_t i = 0; i < AJ_COUNT(builtins); i++)
        if (strcmp(builtins[i].name, name) == 0)
            return &builtins[i];
    return NULL;
}

bool aj_parse_is_primitive(const char *name) {
    const builtin *found = find_builtin(name);
    return found && found->is_primitive;
}

static void emit(parser *p, opcode code, token at) {
    aj_parse_emit(p, (instruction){.opcode = code, .at = at.at});
}

static bool is_condition(instruction root) {
    return root.opcode == I_COMPARE || root.opcode == I_JOIN || root.opcode == I_NOT;
}

static void need_value(parser *p) {
    if (is_condition(aj_parse_root(p)))
        aj_parse_refuse(p, aj_parse_root(p).at,
                        "a comparison is not a number; use where(a > b, 1, 0), or step(a - b, "
                        "width) for one that has a Greek");
}

static void need_condition(parser *p) {
    if (!is_condition(aj_parse_root(p)))
        aj_parse_refuse(p, aj_parse_root(p).at,
                        p->token.kind == '='
                            ? "expected a comparison; equality is written '=='"
                            : "expected a comparison, such as 'x > 0', where this is a number");
}

/* A step on the condition just parsed, at which its errors point. */
static size_t emit_on_condition(parser *p, opcode code, uint32_t n) {
    need_condition(p);
    return aj_parse_emit(p, (instruction){.opcode = code, .n = n, .at = aj_parse_root(p).at});
}

void aj_parse_value(parser *p) {
    expression(p);
    need_value(p);
}

void aj_parse_condition(parser *p, bool is_continuous) {
    bool outer = p->is_continuous;
    p->is_continuous = is_continuous;
    expression(p);
    need_condition(p);
    p->is_continuous = outer;
}

/* A file that defines `name` and that this one could have used, or NULL. */
static const unit *home_of(const parser *p, const char *name) {
    for (size_t i = 0; i < p->script->definitions.count; i++)
        if (strcmp(p->script->definitions.items[i]->op.name, name) == 0)
            return p->script->definitions.items[i]->body.unit;
    return NULL;
}

static void refuse_op(parser *p, place at, const char *name) {
    const unit *home = home_of(p, name);
    if (home == p->unit)
        aj_parse_refuse(p, at, "the op '%s' cannot call itself", name);
    else if (home)
        aj_parse_refuse(p, at, "the op '%s' %s %s", name,
                        *name == '_' ? "is private to" : "needs a `use` of", home->source.path);
    /* Whoever writes "ln" means "log", although "len" is nearer. */
    aj_suggestion nearest = {.wanted = strcmp(name, "ln") == 0 ? "log" : name};
    for (size_t i = 0; i < p->unit->op_names.count; i++)
        aj_suggest(&nearest, p->unit->op_names.items[i]);
    for (size_t i = 0; i < AJ_COUNT(builtins); i++)
        aj_suggest(&nearest, builtins[i].name);
    for (size_t i = 0; aj_ops_at(p->script->given, i); i++)
        aj_suggest(&nearest, aj_ops_at(p->script->given, i)->name);
    if (aj_names_find(&p->function->names, name) != AJ_NOT_FOUND)
        aj_parse_refuse(p, at, "'%s' is a variable, not an op; an element is written %s[i]", name,
                        name);
    else if (nearest.best)
        aj_parse_refuse(p, at, "there is no op named '%s'; did you mean '%s'?", name, nearest.best);
    else
        aj_parse_refuse(p, at, "there is no op named '%s' defined before this line", name);
}

/* What a call of `name` runs, with its number of arguments in `n`. */
static instruction resolve_call(parser *p, token name) {
    spelling spelt = aj_parse_spelling(p, name);
    const definition *own = aj_parse_find_op(p, spelt.text);
    if (own)
        return (instruction){I_CALL, (uint32_t)own->op.parameter_count, name.at, .callee = own};
    const builtin *built_in = find_builtin(spelt.text);
    const aj_op *op = aj_ops_find(p->script->given, spelt.text, NULL);
    if (built_in && (built_in->is_primitive || !op))
        return (instruction){built_in->opcode, built_in->arguments, name.at, .op = NULL};
    if (op)
        return (instruction){I_APPLY, (uint32_t)op->parameter_count, name.at, .op = op};
    refuse_op(p, name.at, spelt.text);
    return (instruction){0};
}

static void argument(parser *p, instruction called, size_t position) {
    if (position == 0 && (called.opcode == I_WHERE || called.opcode == I_PIECEWISE)) {
        aj_parse_condition(p, called.opcode == I_PIECEWISE);
        return;
    }
    aj_parse_value(p);
    const aj_op *op = called.opcode == I_CALL    ? &called.callee->op
                      : called.opcode == I_APPLY ? called.op
                                                 : NULL;
    if (called.opcode == I_LEN || called.opcode == I_SUM)
        aj_scope_note_array(p, aj_parse_root(p), 0);
    else if (op && position < called.n && op->parameters[position].shape == AJ_ARRAY)
        aj_scope_note_array(p, aj_parse_root(p), op->parameters[position].length);
}

/* call = name "(" [ expression { "," expression } ] ")" */
static void call(parser *p, token name) {
    instruction called = resolve_call(p, name);
    if (called.opcode == I_FILL)
        emit(p, I_DRAWS, name);
    size_t count = 0;
    token opening = aj_parse_open(p, '(');
    for (bool more = p->token.kind != ')'; more; more = aj_parse_more(p, opening))
        argument(p, called, count++);
    aj_parse_close(p, opening);
    if (count != called.n)
        aj_parse_refuse(p, name.at, "%s takes %u argument%s, not %zu",
                        aj_parse_spelling(p, name).text, called.n, called.n == 1 ? "" : "s", count);
    if (in_rule(p) && called.opcode >= I_NORMAL && called.opcode <= I_NORMALS)
        aj_parse_refuse(p, name.at, "a derivative rule cannot make a draw");
    aj_parse_emit(p, called);
}

/* list = "[" [ value { "," value } [ "," ] ] "]" */
static void list(parser *p, opcode code) {
    uint32_t count = 0;
    token opening = aj_parse_open(p, '[');
    for (bool more = p->token.kind != ']'; more; more = aj_parse_more(p, opening), count++)
        aj_parse_value(p);
    aj_parse_close(p, opening);
    aj_parse_emit(p, (instruction){.opcode = code, .n = count, .at = opening.at});
}

/* With several parameters a rule gives a list, and the entry for an array is itself an array. */
void aj_parse_return_value(parser *p) {
    place at = p->token.at;
    size_t wanted = p->definition->op.parameter_count;
    if (!in_rule(p) || wanted < 2) {
        aj_parse_value(p);
    } else {
        size_t given = 1;
        if (p->token.kind == '[') {
            list(p, I_PARTIALS);
            given = aj_parse_root(p).n;
        }
        if (given < wanted)
            aj_parse_refuse(p, at,
                            "the rule for %s gives %zu partial derivative%s, and needs a list of "
                            "%zu, one for each parameter",
                            p->definition->op.name, given, given == 1 ? "" : "s", wanted);
    }
    aj_parse_emit(p, (instruction){.opcode = I_RETURN, .at = at});
}

static void load(parser *p, token name) {
    spelling spelt = aj_parse_spelling(p, name);
    if (in_rule(p) && strcmp(spelt.text, "result") == 0 &&
        aj_names_find(&p->function->names, spelt.text) == AJ_NOT_FOUND)
        emit(p, I_RESULT, name);
    else
        aj_parse_emit(p, (instruction){I_LOAD, aj_scope_read(p, name), name.at, .op = NULL});
}

/* primary = number | name | call | list | "(" expression ")" */
static void primary(parser *p) {
    token first = p->token;
    if (aj_parse_accept(p, T_NUMBER)) {
        aj_parse_emit(p, (instruction){.opcode = I_NUMBER, .at = first.at, .number = first.number});
    } else if (aj_parse_accept(p, T_NAME)) {
        (p->token.kind == '(' ? call : load)(p, first);
    } else if (first.kind == '[') {
        list(p, I_LIST);
    } else if (first.kind == '(') {
        aj_parse_open(p, '(');
        expression(p);
        aj_parse_close(p, first);
    } else {
        aj_parse_unexpected(p, "a value");
    }
}

/* element = primary { "[" value "]" } */
static void element(parser *p) {
    primary(p);
    while (p->token.kind == '[') {
        need_value(p);
        instruction array = aj_parse_root(p);
        token opening = aj_parse_open(p, '[');
        aj_parse_value(p);
        aj_parse_close(p, opening);
        instruction index = aj_parse_root(p);
        bool is_literal = index.opcode == I_NUMBER && index.number < AJ_MAX_SCRIPT_ARRAY;
        aj_scope_note_array(p, array, is_literal ? (size_t)index.number + 1 : 0);
        emit(p, I_INDEX, opening);
    }
}

/* Moves past a binary operator and its right operand, and checks both operands. */
static token right_operand(parser *p, void (*operand)(parser *)) {
    need_value(p);
    token sign = aj_parse_operator(p);
    operand(p);
    need_value(p);
    return sign;
}

/* power = element [ "^" unary ] */
static void power(parser *p) {
    element(p);
    if (p->token.kind != '^')
        return;
    aj_parse_nest(p);
    token sign = right_operand(p, unary);
    p->depth--;
    aj_parse_emit(p, (instruction){I_POWER, 0, sign.at, .op = aj_ops_find(NULL, "pow", NULL)});
}

/* unary = ( "-" | "+" ) unary | power */
static void unary(parser *p) {
    if (p->token.kind != '-' && p->token.kind != '+') {
        power(p);
        return;
    }
    aj_parse_nest(p);
    token sign = aj_parse_operator(p);
    unary(p);
    p->depth--;
    need_value(p);
    if (sign.kind == '-')
        emit(p, I_NEG, sign);
}

/* product = unary { ( "*" | "/" | "%" ) unary } */
static void product(parser *p) {
    unary(p);
    while (p->token.kind == '*' || p->token.kind == '/' || p->token.kind == '%') {
        token sign = right_operand(p, unary);
        emit(p, sign.kind == '*' ? I_MUL : sign.kind == '/' ? I_DIV : I_MODULO, sign);
    }
}

/* sum = product { ( "+" | "-" ) product } */
static void sum(parser *p) {
    product(p);
    while (p->token.kind == '+' || p->token.kind == '-') {
        token sign = right_operand(p, product);
        emit(p, sign.kind == '+' ? I_ADD : I_SUB, sign);
    }
}

static bool compares(int kind) {
    return kind == '<' || kind == '>' || (kind >= T_AT_LEAST && kind <= T_UNEQUAL);
}

/* comparison = sum [ ( "<" | "<=" | ">" | ">=" | "==" | "!=" ) sum ] */
static void comparison(parser *p) {
    sum(p);
    if (!compares(p->token.kind))
        return;
    token sign = right_operand(p, sum);
    aj_parse_emit(p, (instruction){I_COMPARE, (uint32_t)sign.kind, sign.at,
                                   .is_continuous = p->is_continuous});
    if (compares(p->token.kind))
        aj_parse_refuse(p, p->token.at, "comparisons cannot be chained; write 'a < b and b < c'");
}

/* negation = "not" negation | comparison */
static void negation(parser *p) {
    if (p->token.kind != T_NOT) {
        comparison(p);
        return;
    }
    aj_parse_nest(p);
    aj_parse_operator(p);
    negation(p);
    p->depth--;
    emit_on_condition(p, I_NOT, 0);
}

/* The right operand is skipped if the left one is known to settle the answer. */
static void logical(parser *p, int kind, void (*operand)(parser *)) {
    opcode code = kind == T_AND ? I_AND : I_OR;
    operand(p);
    while (p->token.kind == kind) {
        size_t skip = emit_on_condition(p, code, 0);
        aj_parse_operator(p);
        operand(p);
        emit_on_condition(p, I_JOIN, code);
        aj_parse_patch_jump(p, skip);
    }
}

/* conjunction = negation { "and" negation } */
static void conjunction(parser *p) { logical(p, T_AND, negation); }

/* expression = conjunction { "or" conjunction } */
static void expression(parser *p) { logical(p, T_OR, conjunction); }
