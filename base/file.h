/* Reading and writing whole files. */
#ifndef AJ_BASE_FILE_H
#define AJ_BASE_FILE_H

#include "base/text.h"

/* Appends the file to `contents`, refusing one of more than `limit` bytes. */
bool aj_file_read(const char *path, size_t limit, aj_text *contents, aj_error *error);
/* The same for the rest of an open file, which `path` names in errors. */
bool aj_file_read_open(int file, const char *path, size_t limit, aj_text *contents,
                       aj_error *error);

/* Replaces the file in one step, so that a failure leaves the old one whole. A new file gets
 * `mode` less the umask. A device or pipe is written in place. */
bool aj_file_write(const char *path, const void *bytes, size_t length, unsigned mode,
                   aj_error *error);

/* The same for contents that `fill` writes to the descriptor. Where that fails, errno says why. */
typedef bool (*aj_file_filler)(int descriptor, const void *context);
bool aj_file_write_with(const char *path, aj_file_filler fill, const void *context, unsigned mode,
                        aj_error *error);

/* Whether the path ends in that one, such as ".csv", in any case. */
bool aj_has_extension(const char *path, const char *extension);

/* Writes every byte to a descriptor; errno says why not. */
bool aj_write_all(int descriptor, const void *bytes, size_t length);

#endif
