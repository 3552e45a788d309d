#include "backends/cache.h"

#include "base/file.h"
#include "base/memory.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#define SUFFIX ".kernel"
enum { HASH_DIGITS = 32, DEFAULT_MEGABYTES = 256 };

typedef struct place {
    char folder[PATH_MAX], file[PATH_MAX];
    uint64_t seed; /* of the checksum, which ties an entry to its key */
} place;

static const char *setting(const char *name) {
    const char *value = secure_getenv(name);
    return value && *value ? value : NULL;
}

static bool is_private(const struct stat *status) {
    return status->st_uid == geteuid() && !(status->st_mode & (S_IWGRP | S_IWOTH));
}

static void make_folders(char *path) {
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
    mkdir(path, 0700);
}

static bool locate(const aj_text *key, bool create, place *p) {
    const char *own = setting("ADJOIN_CACHE"), *xdg = setting("XDG_CACHE_HOME");
    const char *base = own ? own : xdg ? xdg : setting("HOME");
    if (!base || key->failed)
        return false;
    const char *subfolder = xdg ? "/adjoin" : "/.cache/adjoin";
    aj_format(p->folder, PATH_MAX, "%s%s", base, own ? "" : subfolder);
    XXH128_hash_t hash = XXH3_128bits(key->data, key->length);
    p->seed = hash.low64;
    if (aj_format(p->file, PATH_MAX, "%s/%016" PRIx64 "%016" PRIx64 SUFFIX, p->folder, hash.high64,
                  hash.low64) >= PATH_MAX)
        return false;
    if (create)
        make_folders(p->folder);
    struct stat status;
    return stat(p->folder, &status) == 0 && S_ISDIR(status.st_mode) && is_private(&status);
}

/* The file's owner is checked on the open descriptor, so that it cannot be swapped meanwhile. */
static bool read_private(const char *path, aj_text *entry) {
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (file < 0)
        return false;
    struct stat status;
    bool ok = fstat(file, &status) == 0 && S_ISREG(status.st_mode) && is_private(&status) &&
              aj_file_read_open(file, path, (size_t)1 << 30, entry, NULL);
    if (ok)
        futimens(file, NULL); /* so that it is evicted last */
    close(file);
    return ok;
}

bool aj_cache_load(const aj_text *key, aj_text *entry) {
    place p;
    uint64_t checksum;
    if (locate(key, false, &p) && read_private(p.file, entry) && entry->length > sizeof checksum) {
        entry->length -= sizeof checksum;
        memcpy(&checksum, entry->data + entry->length, sizeof checksum);
        entry->data[entry->length] = '\0';
        if (checksum == XXH3_64bits_withSeed(entry->data, entry->length, p.seed))
            return true;
    }
    aj_text_free(entry);
    return false;
}

typedef struct listed {
    double used, bytes;
    char name[NAME_MAX + 1];
} listed;

static int newest_first(const void *a, const void *b) {
    const listed *x = a, *y = b;
    return (x->used < y->used) - (x->used > y->used);
}

/* An entry, or what a writer that was killed left of one. The folder may hold other files. */
static bool is_ours(const char *name) {
    return strspn(name, "0123456789abcdef") == HASH_DIGITS &&
           strncmp(name + HASH_DIGITS, SUFFIX, strlen(SUFFIX)) == 0;
}

static void evict(DIR *folder) {
    AJ_VECTOR(listed) entries = {0};
    for (const struct dirent *found; (found = readdir(folder));) {
        struct stat status;
        if (!is_ours(found->d_name) || fstatat(dirfd(folder), found->d_name, &status, 0) != 0)
            continue;
        listed entry = {.used =
                            (double)status.st_mtim.tv_sec + 1e-9 * (double)status.st_mtim.tv_nsec,
                        .bytes = (double)status.st_size};
        aj_format(entry.name, sizeof entry.name, "%s", found->d_name);
        if (!aj_push(&entries, entry))
            break;
    }
    const char *megabytes = setting("ADJOIN_CACHE_MB");
    double room = 1e6 * (megabytes ? aj_parse_number(megabytes, NULL) : DEFAULT_MEGABYTES);
    if (entries.count)
        qsort(entries.items, entries.count, sizeof *entries.items, newest_first);
    for (size_t i = 0; i < entries.count; i++)
        if ((room -= entries.items[i].bytes) < 0)
            unlinkat(dirfd(folder), entries.items[i].name, 0);
    free(entries.items);
}

void aj_cache_store(const aj_text *key, const aj_text *entry) {
    place p;
    if (entry->failed || !locate(key, true, &p))
        return;
    uint64_t checksum = XXH3_64bits_withSeed(entry->data, entry->length, p.seed);
    aj_text sealed = {0};
    aj_text_bytes(&sealed, entry->data, entry->length);
    aj_text_bytes(&sealed, &checksum, sizeof checksum);
    unlink(p.file); /* whatever is there failed to load: keep neither its mode nor its target */
    if (!sealed.failed)
        aj_file_write(p.file, sealed.data, sealed.length, 0600, NULL);
    aj_text_free(&sealed);
    DIR *folder = opendir(p.folder);
    if (folder) {
        evict(folder);
        closedir(folder);
    }
}
