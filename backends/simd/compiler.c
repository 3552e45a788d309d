#include "backends/simd/compiler.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { DEFAULT_SECONDS = 60, OBJECT_DESCRIPTOR = 3, MOST_ARGUMENTS = 48 };
#define OBJECT_PATH "/proc/self/fd/3"

static bool try_path(aj_compiler *compiler, const char *folder, size_t length, const char *name) {
    struct stat status;
    aj_format(compiler->path, PATH_MAX, "%.*s%s%s", (int)length, folder, length ? "/" : "", name);
    if (stat(compiler->path, &status) != 0 || !S_ISREG(status.st_mode) ||
        access(compiler->path, X_OK) != 0)
        return false;
    aj_format(compiler->stamp, sizeof compiler->stamp, "%lld %lld", (long long)status.st_size,
              (long long)status.st_mtime);
    char target[PATH_MAX];
    compiler->is_gcc = realpath(compiler->path, target) && strstr(basename(target), "gcc");
    return true;
}

static bool try_name(aj_compiler *compiler, const char *name) {
    if (strchr(name, '/'))
        return try_path(compiler, "", 0, name);
    const char *folders = getenv("PATH");
    for (folders = folders ? folders : "/usr/bin:/bin"; *folders; folders += *folders == ':') {
        size_t length = strcspn(folders, ":");
        if (length && try_path(compiler, folders, length, name))
            return true;
        folders += length;
    }
    return false;
}

bool aj_compiler_find(aj_compiler *compiler, aj_error *error) {
    const char *chosen = secure_getenv("ADJOIN_CC");
    if (chosen && *chosen)
        return try_name(compiler, chosen) ||
               aj_fail(
                   error, AJ_UNAVAILABLE,
                   "simd needs a C compiler, and ADJOIN_CC names '%s', which is not a program here",
                   chosen);
    return try_name(compiler, "cc") || try_name(compiler, "gcc") || try_name(compiler, "clang") ||
           aj_fail(error, AJ_UNAVAILABLE,
                   "simd needs a C compiler, and PATH has no cc, gcc or clang; install one, or set "
                   "ADJOIN_CC");
}

/* Moves a new descriptor above those that the child's will take. */
static int lifted(int descriptor) {
    if (descriptor < 0 || descriptor > OBJECT_DESCRIPTOR)
        return descriptor;
    int higher = fcntl(descriptor, F_DUPFD_CLOEXEC, OBJECT_DESCRIPTOR + 1);
    close(descriptor);
    return higher;
}

/* Holds `contents`, and reads from its start. */
static int memory_file(const aj_text *contents) {
    int file = lifted(memfd_create("adjoin", MFD_CLOEXEC));
    if (file < 0 ||
        (aj_write_all(file, contents->data, contents->length) && lseek(file, 0, SEEK_SET) == 0))
        return file;
    close(file);
    return -1;
}

/* What the compiling and the linking of one kernel share. */
typedef struct build {
    const char *program;
    const char *const *flags;
    int source, object; /* memory files, at standard input and at OBJECT_PATH */
} build;

typedef struct child {
    pid_t pid; /* and its process group, so that its own children can be stopped with it */
    int messages, message_sink;
} child;

/* Returns an errno. */
static int spawn(child *c, const build *b, const char *const *step) {
    const char *arguments[MOST_ARGUMENTS] = {b->program};
    size_t count = 1;
    while (*step)
        arguments[count++] = *step++;
    for (const char *const *flag = b->flags; *flag && count + 1 < MOST_ARGUMENTS; flag++)
        arguments[count++] = *flag;
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    int failure = posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    const int descriptors[] = {b->source, c->message_sink, c->message_sink, b->object};
    for (int d = 0; !failure && d <= OBJECT_DESCRIPTOR; d++)
        failure = posix_spawn_file_actions_adddup2(&actions, descriptors[d], d);
    if (!failure)
        failure =
            posix_spawn(&c->pid, b->program, &actions, &attributes, (char **)arguments, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

/* Keeps the start of what the child says. False if it is still going at the deadline. */
static bool hear_out(const child *c, double deadline, char *said, size_t size) {
    for (size_t length = 0; aj_seconds() < deadline;) {
        char buffer[4096];
        if (poll(&(struct pollfd){.fd = c->messages, .events = POLLIN}, 1, 50) <= 0)
            continue;
        ssize_t got = read(c->messages, buffer, sizeof buffer);
        if (got == 0)
            return true;
        size_t kept = got < 0 ? 0 : aj_smaller((size_t)got, size - 1 - length);
        memcpy(said + length, buffer, kept);
        length += kept;
    }
    return false;
}

static bool await(const child *c, const char *program, aj_error *error) {
    const char *setting = getenv("ADJOIN_CC_SECONDS");
    double seconds = setting && *setting ? aj_parse_number(setting, NULL) : DEFAULT_SECONDS;
    char said[600] = "";
    bool finished = hear_out(c, aj_seconds() + seconds, said, sizeof said);
    if (!finished)
        kill(-c->pid, SIGKILL);
    int status = 0; /* it stays 0 where SIGCHLD is ignored, and loading the object then decides */
    while (waitpid(c->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    if (!finished)
        return aj_fail(error, AJ_UNAVAILABLE, "the C compiler %s did not finish in %g s", program,
                       seconds);
    if (WIFSIGNALED(status))
        return aj_fail(error, AJ_UNAVAILABLE, "the C compiler %s was killed by signal %d", program,
                       WTERMSIG(status));
    return WEXITSTATUS(status) == 0 ||
           aj_fail(error, AJ_UNAVAILABLE, "the C compiler %s failed with status %d%s%s", program,
                   WEXITSTATUS(status), *said ? ":\n" : "", said);
}

/* Runs the compiler once, with the arguments of `step` before the flags. */
static bool run(const build *b, const char *const *step, aj_error *error) {
    int ends[2] = {-1, -1};
    bool ready = b->source >= 0 && b->object >= 0 && pipe2(ends, O_CLOEXEC) == 0;
    child c = {.messages = ends[0], .message_sink = lifted(ends[1])};
    int failure = ready ? spawn(&c, b, step) : errno;
    close(c.message_sink);
    bool ok = ready && !failure ? await(&c, b->program, error)
                                : aj_fail(error, AJ_UNAVAILABLE, "cannot run the C compiler %s: %s",
                                          b->program, strerror(failure));
    close(c.messages);
    return ok;
}

/* In the first that will have it of the places where compilers keep their own temporary files. */
static bool make_private_folder(char folder[PATH_MAX], aj_error *error) {
    const char *const parents[] = {secure_getenv("TMPDIR"), "/tmp", "/var/tmp", "."};
    for (size_t i = 0; i < AJ_COUNT(parents); i++) {
        if (!parents[i] || !*parents[i])
            continue;
        aj_format(folder, PATH_MAX, "%s/adjoin-XXXXXX", parents[i]);
        if (mkdtemp(folder))
            return true;
    }
    return aj_fail(error, AJ_UNAVAILABLE,
                   "simd needs a folder that the linker can write to; name one in TMPDIR");
}

/* lld and mold write beside their output and then rename it, so they need a real folder. It lasts
 * only for this short step, so that a process killed while it compiles leaves nothing behind. */
static bool link_object(const build *b, aj_text *library, aj_error *error) {
    char folder[PATH_MAX], path[PATH_MAX + 16];
    if (!make_private_folder(folder, error))
        return false;
    aj_format(path, sizeof path, "%s/kernel.so", folder);
    bool ok = run(b, (const char *[]){"-o", path, OBJECT_PATH, NULL}, error);
    aj_error why;
    if (ok && !aj_file_read(path, (size_t)1 << 30, library, &why))
        ok = aj_fail(error, why.status == AJ_NO_MEMORY ? AJ_NO_MEMORY : AJ_UNAVAILABLE,
                     "cannot load what the C compiler made: %s", why.message);
    unlink(path);
    rmdir(folder);
    return ok;
}

bool aj_compiler_run(const aj_compiler *compiler, const char *const *flags, const aj_text *source,
                     aj_text *object, aj_error *error) {
    build b = {compiler->path, flags, memory_file(source), memory_file(&(aj_text){0})};
    bool ok = run(&b, (const char *[]){"-c", "-o", OBJECT_PATH, "-xc", "-", NULL}, error) &&
              link_object(&b, object, error);
    close(b.source);
    close(b.object);
    return ok;
}

/* dlopen returns the old object for a path that it has open, and descriptor numbers come round
 * again. So the path spells out the owner's address, in steps that lead nowhere. */
void *aj_object_load(const aj_text *object, const void *owner, aj_error *error) {
    int file = memory_file(object);
    if (file < 0) {
        aj_error_set(error, AJ_UNAVAILABLE, "cannot load the compiled kernel: %s", strerror(errno));
        return NULL;
    }
    char path[256] = "/proc/self/fd/";
    char *end = path + strlen(path);
    for (uintptr_t bits = (uintptr_t)owner; bits; bits >>= 1)
        end = stpcpy(end, bits & 1 ? "./" : "/");
    int length = (int)(end - path) + aj_format(end, 16, "%d", file);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const char *why = library ? NULL : dlerror();
    if (!library)
        aj_error_set(error, AJ_UNAVAILABLE, "cannot load what the C compiler made%s",
                     why && strncmp(why, path, length) == 0 ? why + length : "");
    close(file);
    return library;
}
