/* What the files of `adjoin explain` share. */
#ifndef AJ_CLI_EXPLAIN_H
#define AJ_CLI_EXPLAIN_H

#include "frontends/cli/commands.h"

/* As an aligned table with its footer, or as CSV. */
bool cli_print_parts(const aj_explanation *explanation, bool is_csv, aj_error *error);

#endif
