/* The parser, which emits code as it reads. parser.c holds what its parts share, expression.c,
 * primary.c, statement.c and definition.c hold the grammar, and scope.c resolves variables.
 *
 * The first error sticks and turns every later token into T_END, so callers need not check. */
#ifndef AJ_SCRIPT_PARSER_H
#define AJ_SCRIPT_PARSER_H

#include "frontends/script/code.h"
#include "frontends/script/parse/lexer.h"

typedef struct parser {
    aj_script *script;
    unit *unit;
    function *function;     /* being emitted */
    definition *definition; /* whose body or rule that is, or NULL at the top level */
    token token, previous;
    unsigned brackets, blocks, loops, depth;
    size_t solve;       /* the I_SOLVE of the block being parsed, or 0 */
    bool is_continuous; /* the condition being parsed makes no jump */
    aj_names folded_inputs;
} parser;

typedef struct spelling {
    char text[AJ_MAX_SCRIPT_NAME + 1];
} spelling;

static inline bool failed(const parser *p) { return p->script->error.status; }
static inline bool in_rule(const parser *p) {
    return p->definition && p->function == &p->definition->rule;
}

/* ---- parser.c ---- */

AJ_PRINTF(3) void aj_parse_refuse(parser *p, place at, const char *format, ...);
/* Refuses the current token in place of `wanted`. */
void aj_parse_unexpected(parser *p, const char *wanted);
void aj_parse_warn(parser *p, place at, const char *kind, const char *message);
/* Fails for lack of memory unless `allocated`, which it returns. */
bool aj_parse_allocated(parser *p, bool allocated);

/* Each returns or tests the token that it moves past. Inside brackets, newlines are skipped. */
token aj_parse_advance(parser *p);
bool aj_parse_accept(parser *p, int kind);
token aj_parse_expect(parser *p, int kind, const char *wanted);
/* For an operator, after which the statement may go on in the next line. */
token aj_parse_operator(parser *p);
void aj_parse_skip_lines(parser *p);

/* Each aj_parse_nest, which keeps to the limit on nesting, is undone by `p->depth--`. */
void aj_parse_nest(parser *p);
token aj_parse_open(parser *p, int bracket);
/* After an item of a list, moves past a comma and says whether another item follows. */
bool aj_parse_more(parser *p, token opening);
void aj_parse_close(parser *p, token opening);

spelling aj_parse_spelling(const parser *p, token name);
/* A copy of a stretch of the source, which lasts as long as the script. */
const char *aj_parse_copy(parser *p, size_t offset, size_t length);
/* The same for what is between the quotes of the next token. */
const char *aj_parse_string(parser *p, const char *wanted);

/* Returns the instruction's number. */
size_t aj_parse_emit(parser *p, instruction emitted);
/* Makes an earlier jump lead to the next instruction emitted. */
void aj_parse_patch_jump(parser *p, size_t jump);
/* The root of the expression just parsed. */
instruction aj_parse_root(const parser *p);

/* ---- scope.c ---- */

/* These give the variable's number. `as` is the role that a statement gives it. */
uint32_t aj_scope_read(parser *p, token name);
uint32_t aj_scope_write(parser *p, token name, role as);
uint32_t aj_scope_write_element(parser *p, token name);
/* Notes that what `load` gave is used as an array of `length` elements, or 0 if it is not known. */
void aj_scope_note_array(parser *p, instruction load, size_t length);
/* At the end of a file, links ops to consts, refuses unknown names and warns of unused ones. */
void aj_scope_finish(parser *p);

/* ---- The grammar ---- */

void aj_parse_primary(parser *p);
void aj_parse_expression(parser *p);
/* An expression that is not a condition. */
void aj_parse_value(parser *p);
/* Values in brackets with commas between them; it returns how many. */
uint32_t aj_parse_values(parser *p, int bracket);
void aj_parse_condition(parser *p, bool is_continuous);
void aj_parse_statements(parser *p);
void aj_parse_block(parser *p);
void aj_parse_return_value(parser *p);
void aj_parse_op(parser *p);
void aj_parse_derivative(parser *p);
void aj_parse_domain(parser *p);
void aj_parse_use(parser *p);

/* Whether a call of this name is a primitive, which no op may shadow. */
bool aj_parse_is_primitive(const char *name);
/* The op of this file, or of one that it uses, with that name; or NULL. */
definition *aj_parse_find_op(const parser *p, const char *name);

#endif
