/* The smallest expressions: literals, variables, calls and arrays. */
#include "frontends/script/parse/parser.h"

bool aj_parse_is_primitive(const char *name) {
    const builtin *found = aj_builtin_named(name);
    return found && found->traits & IS_PRIMITIVE;
}

/* ---- Calls ---- */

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
    for (size_t i = 0; aj_builtin_at(i); i++)
        aj_suggest(&nearest, aj_builtin_at(i)->name);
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

/* What a name calls: one of these, or both where a built-in function wraps a standard op. */
typedef struct callee {
    const aj_op *op;
    const builtin *builtin;
    instruction instruction;
    size_t least, most; /* arguments */
} callee;

static callee resolve_call(parser *p, token name) {
    spelling spelt = aj_parse_spelling(p, name);
    const definition *own = aj_parse_find_op(p, spelt.text);
    const aj_op *op = own ? &own->op : aj_ops_find(p->script->given, spelt.text, NULL);
    const builtin *b = aj_builtin_named(spelt.text);
    if (!own && b && (b->traits & IS_PRIMITIVE || !op || aj_op_is_standard(op)))
        return (callee){op, b, {b->opcode, 0, name.at, .builtin = b}, b->least, b->most};
    if (!op) {
        refuse_op(p, name.at, spelt.text);
        return (callee){0};
    }
    instruction called = own ? (instruction){I_CALL, 0, name.at, .callee = own}
                             : (instruction){I_APPLY, 0, name.at, .op = op};
    return (callee){op, NULL, called, op->parameter_count, op->parameter_count};
}

static void argument(parser *p, const callee *c, size_t position) {
    opcode code = c->instruction.opcode;
    if (position == 0 && (code == I_WHERE || code == I_PIECEWISE)) {
        aj_parse_condition(p, code == I_PIECEWISE);
        return;
    }
    aj_parse_value(p);
    bool is_only = position == 0 && p->token.kind == ')';
    bool reduces = is_only && (code == I_MAX || code == I_MIN);
    if (reduces || (c->builtin && position == 0 && c->builtin->traits & READS_ARRAY))
        aj_scope_note_array(p, aj_parse_root(p), 0);
    else if (c->op && position < c->op->parameter_count &&
             c->op->parameters[position].shape == AJ_ARRAY)
        aj_scope_note_array(p, aj_parse_root(p), c->op->parameters[position].length);
}

static void check_count(parser *p, token name, const callee *c, size_t count) {
    if (count >= c->least && count <= c->most)
        return;
    char range[32] = "";
    if (c->least < c->most)
        aj_format(range, sizeof range, "%zu %s ", c->least, c->least + 1 < c->most ? "to" : "or");
    aj_parse_refuse(p, name.at, "%s takes %s%zu argument%s, not %zu",
                    aj_parse_spelling(p, name).text, range, c->most, c->most == 1 ? "" : "s",
                    count);
}

/* call = name "(" [ expression { "," expression } ] ")" */
static void call(parser *p, token name) {
    callee c = resolve_call(p, name);
    if (c.builtin == aj_builtin_named("fill"))
        aj_parse_emit(p, (instruction){.opcode = I_DRAWS, .at = name.at});
    token opening = aj_parse_open(p, '(');
    for (bool more = p->token.kind != ')'; more; more = aj_parse_more(p, opening))
        argument(p, &c, c.instruction.n++);
    aj_parse_close(p, opening);
    check_count(p, name, &c, c.instruction.n);
    if (in_rule(p) && c.builtin && c.builtin->traits & DRAWS)
        aj_parse_refuse(p, name.at, "a derivative rule cannot make a draw");
    aj_parse_emit(p, c.instruction);
}

/* ---- Literals and arrays ---- */

static void doubt_date(parser *p, token number) {
    const char *text = p->unit->source.text + number.at.offset;
    char message[160];
    aj_format(message, sizeof message,
              "%.*s is read as arithmetic; write a date as 2027-03-15, or put spaces around the "
              "operators",
              (int)aj_smaller(strspn(text, "0123456789/-"), 16), text);
    aj_parse_warn(p, number.at, "ambiguous", message);
}

/* literal = number | date | tenor | string. It says whether there was one. */
static bool literal(parser *p) {
    token t = p->token;
    if (t.may_be_date)
        doubt_date(p, t);
    if (aj_parse_accept(p, T_NUMBER))
        aj_parse_emit(p, (instruction){I_NUMBER, 0, t.at, .number = t.number});
    else if (aj_parse_accept(p, T_DATE))
        aj_parse_emit(p, (instruction){I_DATE, 0, t.at, .day = t.day});
    else if (aj_parse_accept(p, T_TENOR))
        aj_parse_emit(p, (instruction){I_TENOR, 0, t.at, .tenor = t.tenor});
    else if (t.kind == T_STRING)
        aj_parse_emit(p, (instruction){I_TEXT, 0, t.at, .text = aj_parse_string(p, "text")});
    else
        return false;
    return true;
}

/* values = [ value { "," value } [ "," ] ] */
uint32_t aj_parse_values(parser *p, int bracket) {
    uint32_t count = 0;
    token opening = aj_parse_open(p, bracket);
    bool is_empty = p->token.kind == ']' || p->token.kind == ')';
    for (bool more = !is_empty; more; more = aj_parse_more(p, opening), count++)
        aj_parse_value(p);
    aj_parse_close(p, opening);
    return count;
}

/* list = "[" values "]" */
static void list(parser *p, opcode code) {
    place at = p->token.at;
    aj_parse_emit(p, (instruction){.opcode = code, .n = aj_parse_values(p, '['), .at = at});
}

/* label = word | literal | "-" number | "(" value ")" */
static void label(parser *p) {
    token t = p->token;
    if (t.kind == T_NAME || t.kind >= T_AND) {
        aj_parse_advance(p);
        const char *word = aj_parse_copy(p, t.at.offset, t.length);
        aj_parse_emit(p, (instruction){I_TEXT, 0, t.at, .text = word});
    } else if (aj_parse_accept(p, '-')) {
        double number = aj_parse_expect(p, T_NUMBER, "a number").number;
        aj_parse_emit(p, (instruction){I_NUMBER, 0, t.at, .number = -number});
    } else if (t.kind == '(') {
        aj_parse_open(p, '(');
        aj_parse_value(p);
        aj_parse_close(p, t);
    } else if (!literal(p)) {
        aj_parse_unexpected(p, "a label");
    }
}

/* labelled_list = "{" [ label ":" value { "," label ":" value } [ "," ] ] "}" */
static void labelled_list(parser *p) {
    uint32_t count = 0;
    token opening = aj_parse_open(p, '{');
    for (bool more = p->token.kind != '}'; more; more = aj_parse_more(p, opening), count++) {
        label(p);
        aj_parse_expect(p, ':', "':' after the label, which needs quotes unless it is one word");
        aj_parse_value(p);
    }
    aj_parse_close(p, opening);
    aj_parse_emit(p, (instruction){.opcode = I_LABELLED, .n = count, .at = opening.at});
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
        aj_parse_emit(p, (instruction){.opcode = I_RESULT, .at = name.at});
    else
        aj_parse_emit(p, (instruction){I_LOAD, aj_scope_read(p, name), name.at, .op = NULL});
}

/* primary = literal | name | call | list | labelled_list | "(" expression ")" */
void aj_parse_primary(parser *p) {
    token first = p->token;
    if (aj_parse_accept(p, T_NAME)) {
        (p->token.kind == '(' ? call : load)(p, first);
    } else if (first.kind == '[') {
        list(p, I_LIST);
    } else if (first.kind == '{') {
        labelled_list(p);
    } else if (first.kind == '(') {
        aj_parse_open(p, '(');
        aj_parse_expression(p);
        aj_parse_close(p, first);
    } else if (!literal(p)) {
        aj_parse_unexpected(p, "a value");
    }
}
