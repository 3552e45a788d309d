/* The public calls, and loading a script's files. */
#include "base/file.h"
#include "base/unicode.h"
#include "frontends/market/market.h"
#include "frontends/script/code.h"
#include "frontends/script/shipped.h"

#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

static void free_function(function *code) {
    for (size_t i = 0; i < code->variables.count; i++)
        aj_value_release(NULL, &code->variables.items[i].value);
    free(code->code.items);
    free(code->variables.items);
    aj_names_free(&code->names);
}

void aj_script_free(aj_script *script) {
    if (!script)
        return;
    for (size_t i = 0; i < script->definitions.count; i++) {
        free_function(&script->definitions.items[i]->body);
        free_function(&script->definitions.items[i]->rule);
    }
    for (size_t i = 0; i < script->units.count; i++) {
        unit *file = script->units.items[i];
        free_function(&file->top);
        aj_names_free(&file->settings);
        aj_names_free(&file->op_names);
        free(file->ops.items);
        aj_text_free(&file->text);
    }
    free(script->definitions.items);
    free(script->units.items);
    aj_ops_free(script->registry);
    aj_tape_free(script->tape);
    aj_arena_free(&script->arena);
    free(script);
}

/* The file's real path where it has one, else `path`. */
static const char *identity_of(const char *path, char real[PATH_MAX]) {
    return realpath(path, real) ? real : path;
}

static unit *add_unit(aj_script *script, const char *path, const char *bytes, size_t length,
                      aj_error *error) {
    if (length > AJ_MAX_SCRIPT_BYTES) {
        aj_error_set(error, AJ_INVALID, "%s is larger than the limit of %d bytes", path,
                     AJ_MAX_SCRIPT_BYTES);
        return NULL;
    }
    char real[PATH_MAX];
    const char *identity = aj_arena_string(&script->arena, identity_of(path, real));
    path = aj_arena_string(&script->arena, path);
    unit *file = aj_arena_array(&script->arena, 1, unit);
    if (script->arena.failed || !aj_push(&script->units, file)) {
        aj_fail_memory(error);
        return NULL;
    }
    if (!aj_text_decode(&file->text, path, bytes, length, error))
        return NULL;
    file->source = (source){path, file->text.data};
    file->identity = identity;
    file->is_library = script->units.count > 1;
    return file;
}

static unit *read_unit(aj_script *script, const char *path, aj_error *error) {
    aj_text bytes = {0};
    unit *file = aj_file_read(path, AJ_MAX_SCRIPT_BYTES, &bytes, error)
                     ? add_unit(script, path, bytes.data, bytes.length, error)
                     : NULL;
    aj_text_free(&bytes);
    return file;
}

static bool can_use(const aj_script *script, const char *path, aj_error *cause) {
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return aj_fail(cause, AJ_INVALID, "cannot use %s: it is not a file", path);
    if (script->units.count > AJ_MAX_SCRIPT_FILES)
        return aj_fail(cause, AJ_INVALID, "the script is past the limit of %d files",
                       AJ_MAX_SCRIPT_FILES);
    return script->depth < AJ_MAX_SCRIPT_NESTING ||
           aj_fail(cause, AJ_INVALID, "`use` is nested past the limit of %d deep",
                   AJ_MAX_SCRIPT_NESTING);
}

/* Not inlined into the recursion through `use`, which would keep a buffer on the stack per file. */
__attribute__((noinline)) static unit *find_unit(const aj_script *script, const char *path) {
    char real[PATH_MAX];
    const char *identity = identity_of(path, real);
    for (size_t i = 0; i < script->units.count; i++)
        if (strcmp(script->units.items[i]->identity, identity) == 0)
            return script->units.items[i];
    return NULL;
}

/* `shipped` is NULL for a file. */
static const unit *load_library(aj_script *script, const char *path, const char *shipped,
                                aj_error *cause) {
    unit *file = find_unit(script, path);
    if (file && !file->is_loaded)
        aj_error_set(cause, AJ_INVALID, "%s uses itself, directly or through other files", path);
    if (file)
        return file->is_loaded ? file : NULL;
    if (can_use(script, path, cause))
        file = shipped ? add_unit(script, path, shipped, strlen(shipped), cause)
                       : read_unit(script, path, cause);
    if (!file)
        return NULL;
    file->is_shipped = shipped;
    aj_market no_values = aj_market_empty_like(script->market); /* they are for the main file */
    script->depth++;
    file->is_loaded =
        aj_script_parse(script, file) && aj_script_run(script, file, &no_values, false);
    script->depth--;
    return file->is_loaded ? file : NULL;
}

/* A file of the user's own comes before a shipped library of the same name. */
static const unit *use_path(aj_script *script, const char *path, const char *written,
                            aj_error *cause) {
    if (!aj_is_shipped_name(written) || access(path, F_OK) == 0)
        return load_library(script, path, NULL, cause);
    const shipped_library *found = aj_shipped_library(written, cause);
    return found ? load_library(script, found->shown, found->text, cause) : NULL;
}

const unit *aj_script_use(aj_script *script, const unit *user, const char *path, aj_error *cause) {
    const char *folder = user->source.path;
    bool is_absolute = *path == '/';
    const char *slash = is_absolute ? NULL : strrchr(folder, '/');
    aj_text joined = {0};
    aj_text_bytes(&joined, folder, slash ? (size_t)(slash - folder) + 1 : 0);
    size_t start = joined.length;
    for (; *path; path++) /* a script written on Windows */
        aj_text_bytes(&joined, *path == '\\' ? "/" : path, 1);
    char *full = aj_text_take(&joined, cause);
    const unit *file = full ? use_path(script, full, full + start, cause) : NULL;
    free(full);
    return file;
}

/* Where a script comes from: `text`, or without it the file. */
typedef struct origin {
    const char *path, *text;
    size_t length;
} origin;

static bool run_main(aj_script *script, origin from, const aj_market *market, bool consts_only) {
    if (!from.path)
        return aj_fail(&script->error, AJ_INVALID, "a script needs a path or a name");
    script->market = market;
    script->tape = aj_tape_new(script->given);
    if (!script->tape)
        return aj_fail_memory(&script->error);
    unit *file = from.text ? add_unit(script, from.path, from.text, from.length, &script->error)
                           : read_unit(script, from.path, &script->error);
    return file && aj_script_parse(script, file) &&
           aj_script_run(script, file, market, consts_only);
}

static bool has_output(aj_script *script, const char *path) {
    return aj_tape_outputs(script->tape) ||
           aj_fail(&script->error, AJ_INVALID,
                   "%s has no output; add a line such as 'output price = ...'", path);
}

static bool register_ops(aj_script *script) {
    const unit *file = script->units.items[0];
    script->registry = aj_ops_extend(script->given);
    if (!script->registry)
        return aj_fail_memory(&script->error);
    for (size_t i = 0; i < file->ops.count; i++)
        if (!file->ops.items[i]->body.unit->is_shipped && /* those take dates and labels */
            !aj_ops_add(script->registry, &file->ops.items[i]->op, &script->error))
            return false;
    return true;
}

static aj_script *open_script(origin from, const aj_ops *ops, const aj_market *market, bool for_ops,
                              aj_error *error) {
    aj_script *script = calloc(1, sizeof *script);
    if (!script) {
        aj_fail_memory(error);
        return NULL;
    }
    script->given = ops;
    if (run_main(script, from, market, for_ops) &&
        (for_ops ? register_ops(script) : has_output(script, from.path)))
        return script;
    aj_fail_as(error, &script->error);
    aj_script_free(script);
    return NULL;
}

static aj_tape *take_tape(aj_script *script) {
    if (!script)
        return NULL;
    aj_tape *tape = script->tape;
    script->tape = NULL;
    aj_script_free(script);
    aj_tape_locate(tape, NULL, 0);
    return tape;
}

static origin in_file(const char *path) { return (origin){.path = path}; }

static origin in_memory(const char *name, const char *text, size_t length) {
    return (origin){name, text ? text : "", text ? length : 0};
}

aj_tape *aj_script_record(const char *path, const aj_ops *ops, const aj_market *market,
                          aj_error *error) {
    return take_tape(open_script(in_file(path), ops, market, false, error));
}

aj_tape *aj_script_record_text(const char *name, const char *text, size_t length, const aj_ops *ops,
                               const aj_market *market, aj_error *error) {
    return take_tape(open_script(in_memory(name, text, length), ops, market, false, error));
}

aj_script *aj_script_load(const char *path, const aj_ops *ops, const aj_market *market,
                          aj_error *error) {
    return open_script(in_file(path), ops, market, true, error);
}

aj_script *aj_script_load_text(const char *name, const char *text, size_t length, const aj_ops *ops,
                               const aj_market *market, aj_error *error) {
    return open_script(in_memory(name, text, length), ops, market, true, error);
}

const aj_ops *aj_script_ops(const aj_script *script) { return script->registry; }
