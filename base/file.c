#include "base/file.h"

#include "base/unicode.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PIECE = 1 << 14 }; /* of a file that states no size, or has outgrown it */

static bool refuse(const char *verb, const char *path, aj_error *error) {
    return aj_fail(error, AJ_INVALID, "cannot %s %s: %s", verb, path, strerror(errno));
}

bool aj_file_read_open(int file, const char *path, size_t limit, aj_text *contents,
                       aj_error *error) {
    struct stat status;
    size_t total = 0, stated = fstat(file, &status) == 0 ? (size_t)status.st_size : 0;
    while (total <= limit && stated <= limit) {
        size_t wanted = total < stated ? stated - total : PIECE;
        if (!aj_text_reserve(contents, wanted))
            return aj_fail_memory(error);
        ssize_t got = read(file, contents->data + contents->length, wanted);
        contents->length += got > 0 ? (size_t)got : 0;
        contents->data[contents->length] = '\0';
        if (got < 0 && errno == EINTR)
            continue;
        if (got < 0)
            return refuse("read", path, error);
        if (got == 0)
            return true;
        total += (size_t)got;
    }
    return aj_fail(error, AJ_INVALID, "%s is larger than the limit of %zu bytes", path, limit);
}

bool aj_file_read(const char *path, size_t limit, aj_text *contents, aj_error *error) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return refuse("read", path, error);
    bool ok = aj_file_read_open(file, path, limit, contents, error);
    close(file);
    return ok;
}

bool aj_write_all(int descriptor, const void *bytes, size_t length) {
    for (size_t done = 0; done < length;) {
        ssize_t wrote = write(descriptor, (const char *)bytes + done, length - done);
        if (wrote < 0 && errno != EINTR)
            return false;
        done += wrote < 0 ? 0 : (size_t)wrote;
    }
    return true;
}

static bool write_and_close(int file, aj_file_filler fill, const void *context) {
    if (file < 0)
        return false;
    bool ok = fill(file, context) && (fsync(file) == 0 || errno == EINVAL);
    return close(file) == 0 && ok;
}

/* Unlike mkstemp, this honours the umask. */
static int create_beside(const char *path, unsigned mode, char name[PATH_MAX]) {
    for (int attempt = 0;; attempt++) {
        if (aj_format(name, PATH_MAX, "%s.%d-%d.tmp", path, (int)getpid(), attempt) >= PATH_MAX) {
            errno = ENAMETOOLONG;
            return -1;
        }
        int file = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        if (file >= 0 || errno != EEXIST)
            return file;
    }
}

bool aj_file_write_with(const char *path, aj_file_filler fill, const void *context, unsigned mode,
                        aj_error *error) {
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode))
        return write_and_close(open(path, O_WRONLY | O_CLOEXEC), fill, context) ||
               refuse("write", path, error);
    char resolved[PATH_MAX], temporary[PATH_MAX];
    const char *target = realpath(path, resolved) ? resolved : path; /* a link stays a link */
    int file = create_beside(target, mode, temporary);
    if (file < 0)
        return refuse("write", path, error);
    if (exists)
        fchmod(file, old.st_mode & 0777);
    if (write_and_close(file, fill, context) && rename(temporary, target) == 0)
        return true;
    refuse("write", path, error);
    unlink(temporary);
    return false;
}

typedef struct contents {
    const void *bytes;
    size_t length;
} contents;

static bool write_contents(int descriptor, const void *context) {
    const contents *whole = context;
    return aj_write_all(descriptor, whole->bytes, whole->length);
}

bool aj_file_write(const char *path, const void *bytes, size_t length, unsigned mode,
                   aj_error *error) {
    return aj_file_write_with(path, write_contents, &(contents){bytes, length}, mode, error);
}

bool aj_has_extension(const char *path, const char *extension) {
    const char *own = strrchr(path, '.');
    return own && aj_same_folded(own, extension);
}
