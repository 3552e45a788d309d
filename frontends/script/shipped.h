/* The script libraries that are built into the product, so that `use` finds them anywhere. */
#ifndef AJ_SCRIPT_SHIPPED_H
#define AJ_SCRIPT_SHIPPED_H

#include "base/error.h"

typedef struct shipped_library {
    const char *name;  /* as `use` has it */
    const char *shown; /* in messages, where it must not pass for a file */
    const char *text;
} shipped_library;

/* Whether the name starts with "adjoin/". */
bool aj_is_shipped_name(const char *name);
/* NULL, with an error that offers the nearest, if none has the name. */
const shipped_library *aj_shipped_library(const char *name, aj_error *error);

#endif
