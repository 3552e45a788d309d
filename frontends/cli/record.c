/* adjoin record */
#include "frontends/cli/commands.h"

#include <stdio.h>

static bool check_destination(const cli_options *options, aj_error *error) {
    if (!options->out)
        return aj_fail(error, AJ_INVALID, "'record' needs -o OUT, the file to write");
    return cli_may_write(options, options->out, error);
}

/* Compiling for the oracle is quick, and shows the warnings before anyone signs the tape off. */
static bool vet(const aj_tape *tape, aj_error *error) {
    aj_compile_options options = aj_compile_defaults();
    options.backend = "scalar";
    aj_kernel *kernel = aj_compile(tape, &options, error);
    if (!kernel)
        return false;
    cli_print_kernel_warnings(kernel);
    aj_kernel_free(kernel);
    return true;
}

int cli_record(const cli_options *options) {
    aj_error error;
    aj_tape *tape = check_destination(options, &error) ? cli_load(options, &error) : NULL;
    bool saved = tape && vet(tape, &error) && aj_tape_save(tape, options->out, &error);
    if (saved && !cli_same_file(options->out, "/dev/stdout")) {
        char hash[AJ_HASH_SIZE];
        aj_tape_hash(tape, hash);
        printf("%s: tape %s, %zu nodes\n", options->out, hash, aj_tape_nodes(tape));
    }
    aj_tape_free(tape);
    return saved ? CLI_FINE : cli_fail(&error);
}
