/* Splitting a script into tokens. */
#ifndef AJ_SCRIPT_LEXER_H
#define AJ_SCRIPT_LEXER_H

#include "frontends/script/source.h"

/* A token of one character is that character. */
enum {
    T_END,
    T_NEWLINE = '\n',
    T_FAULT = 256,
    T_NAME,
    T_NUMBER,
    T_STRING,
    T_RANGE,
    T_AT_LEAST,
    T_AT_MOST,
    T_EQUAL,
    T_UNEQUAL,
    T_UPDATE, /* += and its like */
    /* Keywords. `break`, `derivative`, `domain` and `result` are plain names, as later ones must
       be. */
    T_AND,
    T_CONST,
    T_ELSE,
    T_FOR,
    T_IF,
    T_IN,
    T_INPUT,
    T_NOT,
    T_OP,
    T_OR,
    T_OUTPUT,
    T_REQUIRE,
    T_RETURN,
    T_USE
};

typedef struct token {
    int kind;
    uint32_t length;
    place at;
    double number;
    const char *fault; /* for T_FAULT: the rest of a sentence that starts with the token */
} token;

/* The token after `previous`. Before the first comes an empty one on line 1. */
token aj_lex(const char *text, token previous);

#endif
