/* adjoin emit */
#include "frontends/cli/commands.h"

#include <stdio.h>

int cli_emit(const cli_options *options) {
    aj_error error;
    aj_tape *tape = cli_load(options, &error);
    char *listing = tape ? aj_emit(tape, &options->compile, options->stage, &error) : NULL;
    aj_tape_free(tape);
    if (!listing)
        return cli_fail(&error);
    fputs(listing, stdout);
    aj_string_free(listing);
    return CLI_FINE;
}
