/* What the forms of a check's report share. */
#ifndef AJ_CLI_CHECK_H
#define AJ_CLI_CHECK_H

#include "frontends/cli/commands.h"

static inline const aj_run_info *cli_check_run(const aj_check *check) {
    return aj_result_about(aj_check_about(check)->result);
}

static inline const aj_tape *cli_check_tape(const aj_check *check) {
    return aj_kernel_about(cli_check_run(check)->kernel)->tape;
}

static inline const char *cli_check_input(const aj_check *check, size_t input) {
    return aj_tape_input_name(cli_check_tape(check), input);
}

void cli_print_check_json(const aj_check *check);

#endif
