/* Statements and blocks. */
#include "frontends/script/parse/parser.h"

#include <adjoin/arrays.h>

static const char *const statement_words[] = {"input",  "const", "output", "require",
                                              "return", "for",   "domain", "derivative",
                                              "use",    "op",    "solve",  "match"};

static void emit(parser *p, opcode code, uint32_t n, place at) {
    aj_parse_emit(p, (instruction){.opcode = code, .n = n, .at = at});
}

/* "=" value */
static void assigned_value(parser *p) {
    if (p->token.kind != '=')
        aj_parse_unexpected(p, "'='");
    aj_parse_operator(p);
    aj_parse_value(p);
}

/* declaration = ( "input" | "const" ) name [ "=" value ] | "output" name "=" value */
static void declaration(parser *p, role as) {
    const char *word = as == INPUT ? "input" : as == CONST ? "const" : "output";
    token keyword = aj_parse_advance(p);
    token name = aj_parse_expect(p, T_NAME, "a name");
    if (p->definition || p->loops)
        aj_parse_refuse(p, keyword.at, "'%s' cannot stand inside %s", word,
                        p->definition ? "an op" : "a loop; declare an array outside it");
    if (p->solve)
        aj_parse_refuse(p, keyword.at, "'%s' cannot stand inside a solve; declare it outside",
                        word);
    if (p->unit->is_library && as != CONST)
        aj_parse_refuse(p, keyword.at, "a file that another one uses cannot have an %s", word);
    if (p->token.kind == '=' || as == OUTPUT)
        assigned_value(p);
    else
        emit(p, I_NOTHING, 0, name.at);
    opcode code = as == INPUT ? I_INPUT : as == CONST ? I_CONST : I_OUTPUT;
    emit(p, code, aj_scope_write(p, name, as), name.at);
}

static void refuse_statement(parser *p, token name) {
    spelling spelt = aj_parse_spelling(p, name);
    aj_suggestion nearest = {.wanted = spelt.text};
    for (size_t i = 0; p->token.kind == T_NAME && i < AJ_COUNT(statement_words); i++)
        aj_suggest(&nearest, statement_words[i]);
    if (nearest.best)
        aj_parse_refuse(p, name.at, "no statement starts with '%s'; did you mean '%s'?", spelt.text,
                        nearest.best);
    else if (strcmp(spelt.text, "elif") == 0)
        aj_parse_refuse(p, name.at, "no statement starts with 'elif'; write 'else if'");
}

/* ( "+=" | "-=" | "*=" | "/=" ) value, with the old value on the stack */
static void updated_value(parser *p) {
    token sign = aj_parse_operator(p);
    char symbol = p->unit->source.text[sign.at.offset];
    aj_parse_value(p);
    emit(p,
         symbol == '+'   ? I_ADD
         : symbol == '-' ? I_SUB
         : symbol == '*' ? I_MUL
                         : I_DIV,
         0, sign.at);
}

/* assignment = name ( "=" | "+=" | "-=" | "*=" | "/=" ) value */
static void assignment(parser *p, token name) {
    if (p->token.kind == T_UPDATE) {
        /* This is no use of the variable: one that is only added to is still unused. */
        emit(p, I_LOAD, aj_scope_write(p, name, PLAIN), name.at);
        updated_value(p);
    } else {
        if (p->token.kind != '=')
            refuse_statement(p, name);
        assigned_value(p);
    }
    emit(p, I_STORE, aj_scope_write(p, name, PLAIN), name.at);
}

/* subscripts = "[" value "]" { "[" value "]" } */
static uint32_t subscripts(parser *p) {
    uint32_t count = 0;
    while (p->token.kind == '[') {
        token opening = aj_parse_open(p, '[');
        aj_parse_value(p);
        if (p->token.kind == T_RANGE)
            aj_parse_refuse(p, p->token.at, "a slice cannot be assigned; loop over its elements");
        aj_parse_close(p, opening);
        if (++count > AJ_MAX_AXES)
            aj_parse_refuse(p, opening.at, "this is past the limit of %d subscripts", AJ_MAX_AXES);
    }
    return count;
}

/* element_assignment = name subscripts ( "=" | "+=" | "-=" | "*=" | "/=" ) value */
static void element_assignment(parser *p, token name) {
    instruction element = {I_ELEMENT, aj_scope_write_element(p, name), name.at, .subscripts = 0};
    aj_scope_note_array(p, (instruction){.opcode = I_LOAD, .n = element.n}, 0);
    element.subscripts = subscripts(p);
    if (p->token.kind == T_UPDATE) {
        element.starts_from_zero = strchr("+-", p->unit->source.text[p->token.at.offset]);
        aj_parse_emit(p, element);
        updated_value(p);
    } else {
        assigned_value(p);
    }
    element.opcode = I_STORE_AT;
    aj_parse_emit(p, element);
}

/* requirement = "require" condition [ "," string { "," value } ] */
static void requirement(parser *p) {
    token keyword = aj_parse_advance(p);
    aj_parse_condition(p, true);
    const char *message;
    if (p->token.kind == ',') {
        aj_parse_operator(p);
        message = aj_parse_string(p, "a message in double quotes");
    } else {
        size_t end = p->previous.at.offset + p->previous.length;
        message = aj_parse_copy(p, keyword.at.offset, end - keyword.at.offset);
    }
    uint32_t shown = 0;
    for (; p->token.kind == ','; shown++) {
        aj_parse_operator(p);
        aj_parse_value(p);
    }
    aj_parse_emit(p, (instruction){I_REQUIRE, shown, keyword.at, .text = message});
}

/* block = "{" statements "}" */
void aj_parse_block(parser *p) {
    if (p->token.kind == T_NEWLINE && aj_lex(p->unit->source.text, p->token).kind == '{')
        aj_parse_advance(p);
    aj_parse_nest(p);
    token opening = aj_parse_expect(p, '{', "'{'");
    p->blocks++;
    aj_parse_statements(p);
    p->blocks--;
    p->depth--;
    if (!aj_parse_accept(p, '}'))
        aj_parse_refuse(p, opening.at, "this '{' is never closed");
}

static void set_looping(parser *p, uint32_t counter, bool is_looping) {
    if (failed(p))
        return;
    p->function->variables.items[counter].is_counter = true;
    p->function->variables.items[counter].is_looping = is_looping;
}

/* range = value [ ".." value ] */
static void range(parser *p) {
    aj_parse_value(p);
    if (p->token.kind != T_RANGE) {
        aj_scope_note_array(p, aj_parse_root(p), 0);
        emit(p, I_FOR, 1, aj_parse_root(p).at);
        return;
    }
    token dots = aj_parse_operator(p);
    aj_parse_value(p);
    emit(p, I_FOR, 0, dots.at);
}

/* loop = "for" name "in" range block */
static void loop(parser *p) {
    token keyword = aj_parse_advance(p);
    token name = aj_parse_expect(p, T_NAME, "a name");
    aj_parse_expect(p, T_IN, "'in'");
    range(p);
    size_t turn = aj_parse_emit(p, (instruction){.opcode = I_NEXT, .at = keyword.at});
    uint32_t counter = aj_scope_write(p, name, PLAIN);
    emit(p, I_STORE, counter, name.at);
    set_looping(p, counter, true);
    p->loops++;
    aj_parse_block(p);
    p->loops--;
    set_looping(p, counter, false);
    emit(p, I_JUMP, (uint32_t)turn, keyword.at);
    aj_parse_patch_jump(p, turn);
}

/* Moves past an `else`, even on a later line. */
static bool accept_else(parser *p) {
    token next = p->token;
    while (next.kind == T_NEWLINE)
        next = aj_lex(p->unit->source.text, next);
    if (next.kind == T_ELSE)
        aj_parse_skip_lines(p);
    return aj_parse_accept(p, T_ELSE);
}

/* "if" condition block. Returns its I_ELSE, whose `n` is `earlier` for now. */
static uint32_t guarded_block(parser *p, uint32_t earlier) {
    token keyword = aj_parse_advance(p);
    aj_parse_condition(p, false);
    size_t test = aj_parse_emit(p, (instruction){.opcode = I_IF, .at = aj_parse_root(p).at});
    aj_parse_block(p);
    size_t end = aj_parse_emit(p, (instruction){.opcode = I_ELSE, .n = earlier, .at = keyword.at});
    aj_parse_patch_jump(p, test);
    return (uint32_t)end;
}

/* choice = "if" condition block { "else" "if" condition block } [ "else" block ]
 *
 * Until the end is known, each I_ELSE leads to the one before, so a long chain needs no list. */
static void choice(parser *p) {
    place at = p->token.at;
    uint32_t last = 0;
    bool has_else;
    do {
        last = guarded_block(p, last);
        has_else = accept_else(p);
    } while (has_else && p->token.kind == T_IF);
    if (has_else)
        aj_parse_block(p);
    while (last && !failed(p)) {
        uint32_t earlier = p->function->code.items[last].n;
        aj_parse_patch_jump(p, last);
        last = earlier;
    }
    emit(p, I_END_IF, 0, at);
}

static void break_statement(parser *p, token word) {
    if (!p->loops)
        aj_parse_refuse(p, word.at,
                        p->solve ? "'break' cannot leave a solve"
                                 : "'break' can stand only inside a 'for'");
    emit(p, I_BREAK, 0, word.at);
}

/* "return" value */
static void return_statement(parser *p) {
    token keyword = aj_parse_advance(p);
    if (p->solve)
        aj_parse_refuse(p, keyword.at, "'return' cannot leave a solve; put it after the block");
    else if (p->definition)
        aj_parse_return_value(p);
    else
        aj_parse_refuse(p, keyword.at, "only an op can return; a script's result is an 'output'");
}

/* solve = "solve" name "=" value block */
static void solve(parser *p, token word) {
    token name = aj_parse_advance(p);
    assigned_value(p);
    instruction opening = {I_SOLVE, aj_scope_write(p, name, PLAIN), .at = word.at};
    size_t outer = p->solve;
    unsigned loops = p->loops;
    p->solve = aj_parse_emit(p, opening);
    p->loops = 0;
    aj_parse_block(p);
    emit(p, I_END_SOLVE, (uint32_t)p->solve, word.at);
    p->solve = outer;
    p->loops = loops;
}

/* match = "match" value "==" value */
static void match(parser *p, token word) {
    if (!p->solve)
        aj_parse_refuse(p, word.at, "'match' can stand only inside a 'solve'");
    aj_parse_expression(p);
    instruction root = aj_parse_root(p);
    if (root.opcode != I_COMPARE || root.n != T_EQUAL)
        aj_parse_refuse(p, word.at, "a match is written 'match model == quote'");
    if (!failed(p))
        p->function->code.count--;
    emit(p, I_MATCH, (uint32_t)p->solve, root.at);
}

/* Not where the line assigns to a variable of that name. Outside a solve, a bracket indexes one. */
static bool starts_match(const parser *p, token name) {
    return strcmp(aj_parse_spelling(p, name).text, "match") == 0 && p->token.kind != '=' &&
           p->token.kind != T_UPDATE && (p->solve || p->token.kind != '[');
}

static void at_top_level(parser *p, token keyword, void (*rest)(parser *)) {
    if (p->blocks)
        aj_parse_refuse(p, keyword.at, "'%.*s' cannot stand inside a block", (int)keyword.length,
                        p->unit->source.text + keyword.at.offset);
    else
        rest(p);
}

/* A word that is a keyword only before a name, where no variable could stand. */
static bool is_word(const parser *p, token name, const char *word) {
    return p->token.kind == T_NAME && strcmp(aj_parse_spelling(p, name).text, word) == 0;
}

static bool ends_block(const parser *p) { return p->token.kind == T_END || p->token.kind == '}'; }
static bool ends_statement(const parser *p) { return ends_block(p) || p->token.kind == T_NEWLINE; }

static void named_statement(parser *p) {
    token name = aj_parse_advance(p);
    if (is_word(p, name, "derivative"))
        at_top_level(p, name, aj_parse_derivative);
    else if (is_word(p, name, "domain"))
        at_top_level(p, name, aj_parse_domain);
    else if (is_word(p, name, "solve"))
        solve(p, name);
    else if (starts_match(p, name))
        match(p, name);
    else if (ends_statement(p) && strcmp(aj_parse_spelling(p, name).text, "break") == 0)
        break_statement(p, name);
    else if (p->token.kind == '(' && strcmp(aj_parse_spelling(p, name).text, "print") == 0)
        emit(p, I_PRINT, aj_parse_values(p, '('), name.at);
    else if (p->token.kind == '[')
        element_assignment(p, name);
    else
        assignment(p, name);
}

static void statement(parser *p) {
    switch (p->token.kind) {
    case T_NAME: named_statement(p); break;
    case T_INPUT: declaration(p, INPUT); break;
    case T_CONST: declaration(p, CONST); break;
    case T_OUTPUT: declaration(p, OUTPUT); break;
    case T_REQUIRE: requirement(p); break;
    case T_FOR: loop(p); break;
    case T_IF: choice(p); break;
    case T_RETURN: return_statement(p); break;
    case T_OP: at_top_level(p, aj_parse_advance(p), aj_parse_op); break;
    case T_USE: at_top_level(p, aj_parse_advance(p), aj_parse_use); break;
    default:
        if (p->token.kind < T_FAULT && strchr("+-*/^", p->token.kind))
            aj_parse_refuse(p, p->token.at,
                            "a line cannot start with an operator; to continue a statement, end "
                            "the line before with it");
        aj_parse_unexpected(p, "a statement");
    }
}

/* statements = { [ statement ] newline } */
void aj_parse_statements(parser *p) {
    for (aj_parse_skip_lines(p); !ends_block(p); aj_parse_skip_lines(p)) {
        statement(p);
        if (p->token.kind == ',' && p->previous.kind == T_NUMBER)
            aj_parse_refuse(p, p->token.at,
                            "a number holds no comma; write it with a decimal point and no "
                            "thousands separators");
        if (!ends_statement(p))
            aj_parse_unexpected(p, "an operator or the end of the line");
    }
}
