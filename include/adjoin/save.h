/* Saved tapes, in the format of docs/tape-format.md.
 *
 * A loaded tape has the hash, results, warnings and source lines of the one saved. Macros and rules
 * are part of it. A native op is linked from `ops` by name and version, and `ops` may be NULL if
 * the tape calls none. */
#ifndef ADJOIN_SAVE_H
#define ADJOIN_SAVE_H

#include <adjoin/record.h>

#define AJ_MAX_TAPE_BYTES 1000000000

/* Replaces the file in one step, so that a failure leaves the old one whole. */
AJ_API bool aj_tape_save(const aj_tape *tape, const char *path, aj_error *error);
/* The same bytes in memory. Release them with aj_string_free. */
AJ_API char *aj_tape_save_bytes(const aj_tape *tape, size_t *length, aj_error *error);

/* Refuses a file that is truncated, altered, malformed or of a newer version. */
AJ_API aj_tape *aj_tape_load(const char *path, const aj_ops *ops, aj_error *error);
/* The same from memory. `name` stands for the file in messages. */
AJ_API aj_tape *aj_tape_load_bytes(const char *name, const void *bytes, size_t length,
                                   const aj_ops *ops, aj_error *error);

/* Whether a file that starts with these bytes is meant as a saved tape, damaged or not, and so is
 * no script. Eight bytes are enough. */
AJ_API bool aj_is_saved_tape(const void *bytes, size_t length);

#endif
