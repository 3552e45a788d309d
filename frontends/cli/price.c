/* adjoin price */
#include "frontends/cli/commands.h"

int cli_price(const cli_options *options) {
    aj_error error;
    aj_tape *tape = cli_load(options, &error);
    aj_kernel *kernel = tape ? aj_compile(tape, &options->compile, &error) : NULL;
    aj_tape_free(tape);
    if (!kernel)
        return cli_fail(&error);
    cli_print_warnings(kernel);
    aj_result *result = aj_run(kernel, &options->run, &error);
    int status = result ? cli_print_result(options, result) : cli_fail(&error);
    aj_result_free(result);
    aj_kernel_free(kernel);
    return status;
}
