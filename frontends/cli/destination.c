/* The files that commands write. */
#include "base/file.h"
#include "frontends/cli/commands.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

bool cli_same_file(const char *a, const char *b) {
    struct stat x, y;
    return a && b && stat(a, &x) == 0 && stat(b, &y) == 0 && x.st_dev == y.st_dev &&
           x.st_ino == y.st_ino;
}

/* Whether the FILE of NAME=FILE[:COLUMN] is that path. Both a file and a column may hold colons. */
static bool is_table(const char *table, const char *path) {
    const char *file = strchr(table, '=');
    for (const char *end = file; end && *end;) {
        char candidate[PATH_MAX];
        end = strchrnul(end + 1, ':');
        aj_format(candidate, sizeof candidate, "%.*s", (int)(end - file - 1), file + 1);
        if (cli_same_file(path, candidate))
            return true;
    }
    return false;
}

static bool is_among(const cli_words *markets, const cli_words *tables, const char *path) {
    for (size_t i = 0; i < markets->count; i++)
        if (cli_same_file(path, markets->items[i]))
            return true;
    for (size_t i = 0; i < tables->count; i++)
        if (is_table(tables->items[i], path))
            return true;
    return false;
}

static bool is_read(const cli_options *options, const char *path) {
    return cli_same_file(path, options->file) || cli_same_file(path, options->scenarios) ||
           cli_same_file(path, options->draws) ||
           is_among(&options->markets, &options->tables, path) ||
           is_among(&options->from.markets, &options->from.tables, path) ||
           is_among(&options->to.markets, &options->to.tables, path);
}

bool cli_may_write(const cli_options *options, const char *path, aj_error *error) {
    if (!path)
        return true;
    if (is_read(options, path))
        return aj_fail(error, AJ_INVALID, "writing %s would replace a file being read", path);
    struct stat file;
    bool exists = stat(path, &file) == 0;
    char folder[PATH_MAX];
    aj_format(folder, sizeof folder, "%s", path);
    if (exists && S_ISDIR(file.st_mode))
        errno = EISDIR;
    else if (access(exists ? path : dirname(folder), W_OK) == 0)
        return true;
    return aj_fail(error, AJ_INVALID, "cannot write %s: %s", path, strerror(errno));
}

bool cli_save_report(const cli_options *options, char *page, aj_error *error) {
    bool ok = page && aj_file_write(options->report, page, strlen(page), 0666, error);
    aj_string_free(page);
    return ok;
}
