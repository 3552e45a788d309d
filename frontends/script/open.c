/* Opening a file that is either a script or a saved tape. It is read once, as it may be a pipe. */
#include "base/file.h"

#include <adjoin/save.h>
#include <adjoin/script.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* Only a file that shows itself to be a tape, without being consumed, gets the larger limit. */
static size_t size_limit(const char *path) {
    struct stat status;
    bool regular = stat(path, &status) == 0 && S_ISREG(status.st_mode);
    int file = regular ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0)
        return AJ_MAX_SCRIPT_BYTES;
    char start[8];
    ssize_t got = pread(file, start, sizeof start, 0);
    close(file);
    return got > 0 && aj_is_saved_tape(start, (size_t)got) ? AJ_MAX_TAPE_BYTES
                                                           : AJ_MAX_SCRIPT_BYTES;
}

static bool apply_market(aj_tape *tape, const aj_market *market, aj_error *error) {
    aj_bindings *bindings = aj_market_resolve(market, tape, error);
    if (!bindings)
        return false;
    const aj_binding *row = aj_bindings_row(bindings, 0);
    for (size_t i = 0; i < aj_bindings_columns(bindings); i++)
        aj_tape_set_input(tape, row[i].name, row[i].value);
    aj_bindings_pass_warnings(bindings, tape);
    aj_bindings_free(bindings);
    return aj_tape_ok(tape, error);
}

static aj_tape *open_saved(const char *path, const aj_text *contents, const aj_ops *ops,
                           const aj_market *market, aj_error *error) {
    aj_tape *tape = aj_tape_load_bytes(path, contents->data, contents->length, ops, error);
    if (!tape || !market || apply_market(tape, market, error))
        return tape;
    aj_tape_free(tape);
    return NULL;
}

aj_tape *aj_tape_open(const char *path, const aj_ops *ops, const aj_market *market,
                      aj_error *error) {
    aj_text contents = {0};
    aj_tape *tape = NULL;
    if (aj_file_read(path, size_limit(path), &contents, error))
        tape =
            aj_is_saved_tape(contents.data, contents.length)
                ? open_saved(path, &contents, ops, market, error)
                : aj_script_record_text(path, contents.data, contents.length, ops, market, error);
    aj_text_free(&contents);
    return tape;
}
