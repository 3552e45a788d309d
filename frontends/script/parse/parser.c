#include "frontends/script/parse/parser.h"

#include "base/unicode.h"

enum { LONGEST_QUOTE = 40 };

static void stop(parser *p) { p->token = (token){.kind = T_END, .at = p->token.at}; }

void aj_parse_refuse(parser *p, place at, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    aj_source_refuse(&p->unit->source, at, &p->script->error, format, arguments);
    va_end(arguments);
    stop(p);
}

bool aj_parse_allocated(parser *p, bool allocated) {
    if (!allocated && !failed(p))
        aj_fail_memory(&p->script->error);
    if (!allocated)
        stop(p);
    return allocated;
}

/* The token, as a message shows it. */
static spelling quoted(const parser *p, token shown) {
    const char *text = p->unit->source.text + shown.at.offset;
    size_t length = aj_smaller(shown.length, LONGEST_QUOTE);
    while (aj_continues_character(text[length]))
        length++;
    spelling quote;
    if (shown.kind == T_END || shown.kind == T_NEWLINE)
        aj_format(quote.text, sizeof quote.text, "the end of the %s", shown.kind ? "line" : "file");
    else if ((unsigned char)*text < ' ')
        aj_format(quote.text, sizeof quote.text, "the control character %d", *text);
    else
        aj_format(quote.text, sizeof quote.text, "%s'%.*s%s'",
                  shown.kind >= T_AND ? "the keyword " : "", (int)length, text,
                  length < shown.length ? "..." : "");
    return quote;
}

void aj_parse_unexpected(parser *p, const char *wanted) {
    aj_parse_refuse(p, p->token.at, "expected %s, not %s", wanted, quoted(p, p->token).text);
}

token aj_parse_advance(parser *p) {
    p->previous = p->token;
    if (failed(p)) {
        stop(p);
        return p->previous;
    }
    do
        p->token = aj_lex(p->unit->source.text, p->token);
    while (p->brackets && p->token.kind == T_NEWLINE);
    if (p->token.kind == T_FAULT)
        aj_parse_refuse(p, p->token.at, "%s %s", quoted(p, p->token).text, p->token.fault);
    return p->previous;
}

bool aj_parse_accept(parser *p, int kind) {
    if (p->token.kind != kind)
        return false;
    aj_parse_advance(p);
    return true;
}

token aj_parse_expect(parser *p, int kind, const char *wanted) {
    if (p->token.kind != kind)
        aj_parse_unexpected(p, wanted);
    return aj_parse_advance(p);
}

void aj_parse_skip_lines(parser *p) {
    while (p->token.kind == T_NEWLINE)
        aj_parse_advance(p);
}

token aj_parse_operator(parser *p) {
    token sign = aj_parse_advance(p);
    aj_parse_skip_lines(p);
    if (p->token.kind == T_END)
        aj_parse_refuse(p, sign.at, "expected a value after %s", quoted(p, sign).text);
    return sign;
}

void aj_parse_nest(parser *p) {
    if (++p->depth > AJ_MAX_SCRIPT_NESTING)
        aj_parse_refuse(p, p->token.at, "this is nested past the limit of %d deep",
                        AJ_MAX_SCRIPT_NESTING);
}

token aj_parse_open(parser *p, int bracket) {
    aj_parse_nest(p);
    p->brackets++;
    return aj_parse_expect(p, bracket, (char[]){'\'', (char)bracket, '\'', '\0'});
}

static int closing(token opening) {
    return opening.kind == '(' ? ')' : opening.kind == '[' ? ']' : '}';
}

bool aj_parse_more(parser *p, token opening) {
    return aj_parse_accept(p, ',') && p->token.kind != closing(opening);
}

void aj_parse_close(parser *p, token opening) {
    p->depth--;
    p->brackets--;
    if (aj_parse_accept(p, closing(opening)))
        return;
    if (p->token.kind != T_END && p->token.at.line == opening.at.line)
        aj_parse_unexpected(p, (char[]){'\'', (char)closing(opening), '\'', '\0'});
    aj_parse_refuse(p, opening.at, "this '%c' is still open at %s (%s:%d)", opening.kind,
                    quoted(p, p->token).text, p->unit->source.path, p->token.at.line);
}

spelling aj_parse_spelling(const parser *p, token name) {
    spelling copy;
    size_t length = name.kind == T_NAME ? name.length : 0;
    memcpy(copy.text, p->unit->source.text + name.at.offset, length);
    copy.text[length] = '\0';
    return copy;
}

const char *aj_parse_copy(parser *p, size_t offset, size_t length) {
    char *copy = aj_arena_array(&p->script->arena, length + 1, char);
    return aj_parse_allocated(p, copy) ? memcpy(copy, p->unit->source.text + offset, length) : "";
}

const char *aj_parse_string(parser *p, const char *wanted) {
    token string = aj_parse_expect(p, T_STRING, wanted);
    return failed(p) ? "" : aj_parse_copy(p, string.at.offset + 1, string.length - 2);
}

void aj_parse_warn(parser *p, place at, const char *kind, const char *message) {
    aj_tape_locate(p->script->tape, p->unit->source.path, at.line);
    aj_tape_warn(p->script->tape, kind, message);
}

size_t aj_parse_emit(parser *p, instruction emitted) {
    aj_parse_allocated(p, aj_push(&p->function->code, emitted));
    return p->function->code.count - 1;
}

void aj_parse_patch_jump(parser *p, size_t jump) {
    if (!failed(p))
        p->function->code.items[jump].n = (uint32_t)p->function->code.count;
}

instruction aj_parse_root(const parser *p) {
    return failed(p) ? (instruction){0} : p->function->code.items[p->function->code.count - 1];
}

bool aj_script_parse(aj_script *script, unit *file) {
    parser p = {.script = script, .unit = file, .function = &file->top, .token.at.line = 1};
    file->top.unit = file;
    aj_parse_advance(&p);
    aj_parse_statements(&p);
    if (p.token.kind != T_END)
        aj_parse_refuse(&p, p.token.at, "this '}' closes no block");
    aj_scope_finish(&p);
    aj_names_free(&p.folded_inputs);
    return !failed(&p);
}
