/* adjoin record */
#include "frontends/cli/commands.h"

#include <stdio.h>
#include <sys/stat.h>

static bool same_file(const char *a, const char *b) {
    struct stat x, y;
    return stat(a, &x) == 0 && stat(b, &y) == 0 && x.st_dev == y.st_dev && x.st_ino == y.st_ino;
}

static bool check_destination(const cli_options *options, aj_error *error) {
    if (!options->out)
        return aj_fail(error, AJ_INVALID, "'record' needs -o OUT, the file to write");
    bool overwrites = same_file(options->out, options->file);
    for (size_t i = 0; i < options->markets.count; i++)
        overwrites |= same_file(options->out, options->markets.items[i]);
    return !overwrites ||
           aj_fail(error, AJ_INVALID, "-o %s would replace a file being read", options->out);
}

/* Compiling for the oracle is quick, and shows the warnings before anyone signs the tape off. */
static bool vet(const aj_tape *tape, aj_error *error) {
    aj_compile_options options = aj_compile_defaults();
    options.backend = "scalar";
    aj_kernel *kernel = aj_compile(tape, &options, error);
    if (!kernel)
        return false;
    cli_print_warnings(kernel);
    aj_kernel_free(kernel);
    return true;
}

int cli_record(const cli_options *options) {
    aj_error error;
    aj_tape *tape = check_destination(options, &error) ? cli_load(options, &error) : NULL;
    bool saved = tape && vet(tape, &error) && aj_tape_save(tape, options->out, &error);
    if (saved && !same_file(options->out, "/dev/stdout")) {
        char hash[AJ_HASH_SIZE];
        aj_tape_hash(tape, hash);
        printf("%s: tape %s, %zu nodes\n", options->out, hash, aj_tape_nodes(tape));
    }
    aj_tape_free(tape);
    return saved ? CLI_FINE : cli_fail(&error);
}
