/* Recording a valuation from a script. docs/scripts.md describes the language.
 *
 * Throughout, `ops` adds macros and native ops from C to the standard ones, and `market` supplies
 * consts and the values of inputs; either may be NULL. An error in a script reads
 * "file:line:column: cause", followed by that line and a caret. */
#ifndef ADJOIN_SCRIPT_H
#define ADJOIN_SCRIPT_H

#include <adjoin/market.h>

/* The tape holds the market's values as its inputs' own, and the script's warnings. */
AJ_API aj_tape *aj_script_record(const char *path, const aj_ops *ops, const aj_market *market,
                                 aj_error *error);
/* The same from memory. `name` stands for the path, in messages and for `use`. */
AJ_API aj_tape *aj_script_record_text(const char *name, const char *text, size_t length,
                                      const aj_ops *ops, const aj_market *market, aj_error *error);

/* A script, as from aj_script_record, or a saved tape, as from aj_tape_load with the market's
 * values for its inputs. The contents say which. */
AJ_API aj_tape *aj_tape_open(const char *path, const aj_ops *ops, const aj_market *market,
                             aj_error *error);

/* A script kept for the sake of its ops. It needs no output, and no values for its inputs. */
typedef struct aj_script aj_script;

/* `ops` must last as long as the script; `market` need not. */
AJ_API aj_script *aj_script_load(const char *path, const aj_ops *ops, const aj_market *market,
                                 aj_error *error);
AJ_API aj_script *aj_script_load_text(const char *name, const char *text, size_t length,
                                      const aj_ops *ops, const aj_market *market, aj_error *error);
AJ_API void aj_script_free(aj_script *script);

/* The ops that the script's last line could call: those it was given, those of the files it uses,
 * and its own, but none of a shipped library. They can be recorded on any tape. */
AJ_API const aj_ops *aj_script_ops(const aj_script *script);

#define AJ_MAX_SCRIPT_BYTES 32000000    /* in one file */
#define AJ_MAX_SCRIPT_FILES 1000        /* reached through `use` */
#define AJ_MAX_SCRIPT_STEPS 400000000   /* operations, and array elements handled */
#define AJ_MAX_SCRIPT_ARRAY 10000000    /* elements in one array */
#define AJ_MAX_SCRIPT_ELEMENTS 40000000 /* in all arrays at once */
#define AJ_MAX_SCRIPT_NESTING 200       /* brackets, blocks or `use` inside one another */
#define AJ_MAX_SCRIPT_NAME 255          /* characters */

#endif
