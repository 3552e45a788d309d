/* Splitting a script into tokens. */
#ifndef AJ_SCRIPT_LEXER_H
#define AJ_SCRIPT_LEXER_H

#include "frontends/script/source.h"

#include <adjoin/dates.h>

/* A token of one character is that character. */
enum {
    T_END,
    T_NEWLINE = '\n',
    T_FAULT = 256,
    T_NAME,
    T_NUMBER,
    T_DATE,
    T_TENOR,
    T_STRING,
    T_RANGE,
    T_AT_LEAST,
    T_AT_MOST,
    T_EQUAL,
    T_UNEQUAL,
    T_UPDATE, /* += and its like */
    /* Keywords. `break`, `derivative`, `domain`, `print` and `result` are plain names, as later
       ones must be. */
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
    union {
        double number;
        int32_t day;
        aj_tenor tenor;
    };
    bool may_be_date;  /* a number that starts one such as 12/28/26, which is a division */
    const char *fault; /* for T_FAULT: the rest of a sentence that starts with the token */
} token;

/* The token after `previous`. Before the first comes an empty one on line 1. */
token aj_lex(const char *text, token previous);

#endif
