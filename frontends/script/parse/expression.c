/* Expressions, from the tightest binding to the loosest. */
#include "frontends/script/parse/parser.h"

static void unary(parser *p);

static void emit(parser *p, opcode code, token at) {
    aj_parse_emit(p, (instruction){.opcode = code, .at = at.at});
}

static bool is_condition(instruction root) {
    if (root.opcode == I_BUILTIN)
        return root.builtin->traits & GIVES_CONDITION;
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
    aj_parse_expression(p);
    need_value(p);
}

void aj_parse_condition(parser *p, bool is_continuous) {
    bool outer = p->is_continuous;
    p->is_continuous = is_continuous;
    aj_parse_expression(p);
    need_condition(p);
    p->is_continuous = outer;
}

/* An end of a slice may be left out. */
static void bound(parser *p, int after) {
    if (p->token.kind == after)
        emit(p, I_NOTHING, p->token);
    else
        aj_parse_value(p);
}

/* element = primary { "[" ( value | [ value ] ".." [ value ] ) "]" } */
static void element(parser *p) {
    aj_parse_primary(p);
    while (p->token.kind == '[') {
        need_value(p);
        instruction indexed = aj_parse_root(p);
        token opening = aj_parse_open(p, '[');
        bound(p, T_RANGE);
        bool is_slice = aj_parse_accept(p, T_RANGE);
        if (is_slice)
            bound(p, ']');
        aj_parse_close(p, opening);
        instruction index = aj_parse_root(p);
        bool is_literal = index.opcode == I_NUMBER && index.number < AJ_MAX_SCRIPT_ARRAY;
        aj_scope_note_array(p, indexed, is_literal ? (size_t)index.number + !is_slice : 0);
        emit(p, is_slice ? I_SLICE : I_INDEX, opening);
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
void aj_parse_expression(parser *p) { logical(p, T_OR, conjunction); }
