/* Giving each variable a number, and checking what may be done to it. A variable exists from its
 * first mention, since a loop can read what a later line set on the turn before. */
#include "base/unicode.h"
#include "frontends/script/parse/parser.h"

enum { HINTED_WARNINGS = 20 }; /* each hint searches every name */

static const char *const role_names[] = {[PLAIN] = "a variable",
                                         [PARAMETER] = "a parameter",
                                         [INPUT] = "an input",
                                         [CONST] = "a const",
                                         [OUTPUT] = "an output"};

static void offer(aj_suggestion *nearest, const function *code, bool consts_only) {
    for (size_t i = 0; i < code->variables.count; i++) {
        role its_role = code->variables.items[i].role;
        bool is_readable = consts_only ? its_role == CONST : its_role != UNDEFINED;
        if (is_readable && strcmp(code->names.items[i], nearest->wanted) != 0)
            aj_suggest(nearest, code->names.items[i]);
    }
}

hint aj_script_hint(const function *code, const char *name) {
    aj_suggestion nearest = {.wanted = name};
    offer(&nearest, code, false);
    offer(&nearest, &code->unit->top, true);
    hint found = {""};
    if (nearest.best)
        aj_format(found.text, sizeof found.text, "; did you mean '%s'?", nearest.best);
    return found;
}

/* NULL once the parser has failed. */
static variable *mention(parser *p, const char *name) {
    function *code = p->function;
    size_t number = aj_names_add(&code->names, name);
    bool exists = number < code->variables.count ||
                  (number != AJ_NOT_FOUND && aj_push(&code->variables, (variable){0}));
    return aj_parse_allocated(p, exists) && !failed(p) ? &code->variables.items[number] : NULL;
}

static uint32_t number_of(const parser *p, const variable *v) {
    return v ? (uint32_t)(v - p->function->variables.items) : 0;
}

uint32_t aj_scope_read(parser *p, token name) {
    variable *v = mention(p, aj_parse_spelling(p, name).text);
    if (v && !v->first_read.line)
        v->first_read = name.at;
    if (v)
        v->is_read = true;
    return number_of(p, v);
}

static void check_case(parser *p, token name) {
    spelling folded = aj_parse_spelling(p, name);
    for (char *c = folded.text; *c; c++)
        *c = aj_lower(*c);
    size_t before = p->folded_inputs.count;
    size_t number = aj_names_add(&p->folded_inputs, folded.text);
    if (!aj_parse_allocated(p, number != AJ_NOT_FOUND) || number == before)
        return;
    const char *earlier = "";
    for (size_t i = 0; i < p->function->variables.count; i++)
        if (p->function->variables.items[i].role == INPUT && !*earlier &&
            aj_same_folded(p->function->names.items[i], folded.text))
            earlier = p->function->names.items[i];
    aj_parse_refuse(p, name.at,
                    "the inputs '%s' and '%s' differ only in case, which market files ignore",
                    earlier, aj_parse_spelling(p, name).text);
}

static void check_assignable(parser *p, const variable *v, token name) {
    if (v->is_looping || v->role >= INPUT)
        aj_parse_refuse(p, name.at, "'%s' is %s (line %d), so it cannot be assigned or looped over",
                        aj_parse_spelling(p, name).text,
                        v->is_looping ? "the variable of an active loop" : role_names[v->role],
                        v->first_set.line);
}

static void declare(parser *p, variable *v, token name, role as) {
    spelling spelt = aj_parse_spelling(p, name);
    /* The branches of an `if` may declare the same name; the machine sees that only one does. */
    bool in_branch = v->role == as && p->blocks;
    bool promoted = v->role == PLAIN && as == OUTPUT;
    if (v->role != UNDEFINED && !in_branch && !promoted)
        aj_parse_refuse(p, name.at, "'%s' is defined twice; it is already %s (line %d)", spelt.text,
                        role_names[v->role], v->first_set.line);
    if (as == INPUT && !in_branch)
        check_case(p, name);
    if (as == INPUT || as == CONST) {
        v->setting = aj_names_add(&p->unit->settings, spelt.text);
        aj_parse_allocated(p, v->setting != AJ_NOT_FOUND);
    }
    v->role = as;
    v->first_set = name.at;
}

uint32_t aj_scope_write(parser *p, token name, role as) {
    variable *v = mention(p, aj_parse_spelling(p, name).text);
    if (v && as == PLAIN) {
        check_assignable(p, v, name);
        v->is_assigned = true;
    }
    if (v && (as != PLAIN || v->role == UNDEFINED))
        declare(p, v, name, as);
    return number_of(p, v);
}

uint32_t aj_scope_write_element(parser *p, token name) {
    variable *v = mention(p, aj_parse_spelling(p, name).text);
    if (v)
        check_assignable(p, v, name);
    if (v && !v->first_read.line)
        v->first_read = name.at;
    return number_of(p, v);
}

/* Op checks need to know which arguments to make arrays, and a script declares no types. */
void aj_scope_note_array(parser *p, instruction load, size_t length) {
    if (failed(p) || !p->definition || in_rule(p) || load.opcode != I_LOAD)
        return;
    const variable *v = &p->function->variables.items[load.n];
    if (v->role != PARAMETER || v->is_assigned)
        return;
    aj_parameter *parameter = &p->definition->parameters[load.n];
    parameter->shape = AJ_ARRAY;
    parameter->length = aj_larger(parameter->length, length);
}

static void refuse_unknown(parser *p, const function *code, const char *name, place at,
                           const variable *outside) {
    if (outside && outside->role != UNDEFINED)
        aj_parse_refuse(p, at,
                        "'%s' is %s, and an op sees only its parameters and the consts of its "
                        "file; pass it as an argument",
                        name, role_names[outside->role]);
    else if (aj_parse_find_op(p, name) || aj_parse_is_primitive(name) ||
             aj_ops_find(p->script->given, name, NULL))
        aj_parse_refuse(p, at, "there is no variable named '%s'; to call the op, write %s(...)",
                        name, name);
    else
        aj_parse_refuse(p, at, "there is no variable named '%s'%s", name,
                        aj_script_hint(code, name).text);
}

static void warn_unused(parser *p, const function *code, const char *name, place at) {
    char message[sizeof(spelling) + sizeof(hint) + 32];
    aj_format(message, sizeof message, "'%s' is set but never read%s", name,
              p->script->warnings++ < HINTED_WARNINGS ? aj_script_hint(code, name).text : "");
    aj_parse_warn(p, at, "unused", message);
}

static void finish(parser *p, function *code) {
    const function *top = &p->unit->top;
    for (size_t i = 0; !failed(p) && i < code->variables.count; i++) {
        variable *v = &code->variables.items[i];
        const char *name = code->names.items[i];
        size_t number = code == top ? AJ_NOT_FOUND : aj_names_find(&top->names, name);
        const variable *outside = number == AJ_NOT_FOUND ? NULL : &top->variables.items[number];
        v->outer = outside && outside->role == CONST ? outside : NULL;
        if (v->role == UNDEFINED && !v->outer)
            refuse_unknown(p, code, name, v->first_read, outside);
        else if (v->role == PLAIN && !v->is_read && !v->is_counter && strcmp(name, "_") != 0)
            warn_unused(p, code, name, v->first_set);
    }
}

void aj_scope_finish(parser *p) {
    for (size_t i = 0; i < p->unit->ops.count; i++) {
        definition *op = p->unit->ops.items[i];
        if (op->body.unit == p->unit) {
            finish(p, &op->body);
            finish(p, &op->rule);
        }
    }
    finish(p, &p->unit->top);
}
