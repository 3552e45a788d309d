/* Loading NVRTC, and compiling with it. It makes a cubin, since PTX fails on an older driver. */
#include "backends/cuda/api.h"
#include "backends/gpu/symbols.h"
#include "base/memory.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>

enum { OLDEST_MAJOR = 12, NEWEST_MAJOR = 13, MOST_ARCHITECTURES = 256 };

static struct {
    pthread_mutex_t lock;
    aj_nvrtc by_major[NEWEST_MAJOR + 1]; /* each is zeroed until it loads */
} compilers = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* NVRTC looks for its builtins by name alone, and not beside itself, unless they are loaded. */
static void load_builtins(const aj_nvrtc *nvrtc) {
    Dl_info found;
    char path[PATH_MAX];
    const char *slash = dladdr(*(void *const *)&nvrtc->api.nvrtcVersion, &found)
                            ? strrchr(found.dli_fname, '/')
                            : 0;
    if (!slash)
        return;
    aj_format(path, sizeof path, "%.*s/libnvrtc-builtins.so.%d.%d", (int)(slash - found.dli_fname),
              found.dli_fname, nvrtc->major, nvrtc->minor);
    dlopen(path, RTLD_NOW);
}

static void load(aj_nvrtc *nvrtc, int major) {
    static const char *const names[] = {AJ_NVRTC_FUNCTIONS(AJ_CUDA_NAME) NULL};
    static const char *const folders[] = {"", "/usr/local/cuda/lib64/"};
    void *library = NULL;
    for (size_t i = 0; !library && i < AJ_COUNT(folders); i++) {
        char path[64];
        aj_format(path, sizeof path, "%slibnvrtc.so.%d", folders[i], major);
        library = dlopen(path, RTLD_NOW);
    }
    if (library && aj_symbols_load(library, "NVRTC", names, &nvrtc->api, NULL) &&
        nvrtc->api.nvrtcVersion(&nvrtc->major, &nvrtc->minor) == 0)
        load_builtins(nvrtc);
}

static bool supports(const aj_nvrtc *nvrtc, int architecture) {
    int count = 0, known[MOST_ARCHITECTURES];
    bool listed = nvrtc->api.nvrtcGetNumSupportedArchs(&count) == 0 &&
                  count <= MOST_ARCHITECTURES && nvrtc->api.nvrtcGetSupportedArchs(known) == 0;
    for (int i = 0; listed && i < count; i++)
        if (known[i] == architecture)
            return true;
    return false;
}

const aj_nvrtc *aj_nvrtc_load(int driver_major, int architecture, aj_error *error) {
    int newest = driver_major < NEWEST_MAJOR ? driver_major : NEWEST_MAJOR;
    const aj_nvrtc *unsuited = NULL;
    for (int major = newest; major >= OLDEST_MAJOR; major--) {
        aj_nvrtc *nvrtc = &compilers.by_major[major];
        pthread_mutex_lock(&compilers.lock);
        if (!nvrtc->major)
            load(nvrtc, major);
        bool loaded = nvrtc->major;
        pthread_mutex_unlock(&compilers.lock);
        if (loaded && supports(nvrtc, architecture))
            return nvrtc;
        unsuited = loaded ? nvrtc : unsuited;
    }
    if (unsuited)
        aj_error_set(error, AJ_UNAVAILABLE, "NVRTC %d.%d cannot compile for sm_%d", unsuited->major,
                     unsuited->minor, architecture);
    else if (newest < OLDEST_MAJOR)
        aj_error_set(error, AJ_UNAVAILABLE, "the driver is for CUDA %d, and %d or later is needed",
                     driver_major, OLDEST_MAJOR);
    else
        aj_error_set(error, AJ_UNAVAILABLE,
                     "no NVRTC for this driver: libnvrtc.so.%d is neither on the library path nor "
                     "in /usr/local/cuda/lib64",
                     newest);
    return NULL;
}

/* Appends the log or the cubin. */
static bool fetch(aj_nvrtc_program program, unsigned (*measure)(aj_nvrtc_program, size_t *),
                  unsigned (*copy)(aj_nvrtc_program, char *), aj_text *text) {
    size_t size = 0;
    if (measure(program, &size) != 0 || size == 0)
        return false;
    char *bytes = malloc(size);
    text->failed |= !bytes;
    bool ok = bytes && copy(program, bytes) == 0;
    if (ok)
        aj_text_bytes(text, bytes, size);
    free(bytes);
    return ok && !text->failed;
}

bool aj_nvrtc_compile(const aj_nvrtc *nvrtc, const char *source, int architecture, aj_text *cubin,
                      aj_error *error) {
    char target[32];
    aj_format(target, sizeof target, "-arch=sm_%d", architecture);
    /* The last is new in 13, and keeps NVRTC from loading the driver to keep a cache of its own. */
    const char *const options[] = {target, "-default-device", "-fmad=false", "-w", "-no-cache"};
    int count = (int)AJ_COUNT(options) - (nvrtc->major < 13);
    aj_nvrtc_program program = NULL;
    aj_text log = {0};
    unsigned status = nvrtc->api.nvrtcCreateProgram(&program, source, "kernel.cu", 0, NULL, NULL);
    if (status != 0)
        return aj_fail(error, AJ_UNAVAILABLE, "NVRTC cannot start (error %u)", status);
    status = nvrtc->api.nvrtcCompileProgram(program, count, options);
    bool ok = status == 0 &&
              fetch(program, nvrtc->api.nvrtcGetCUBINSize, nvrtc->api.nvrtcGetCUBIN, cubin);
    if (!ok && cubin->failed)
        (void)aj_fail_memory(error);
    else if (!ok)
        aj_error_set(
            error, AJ_UNAVAILABLE, "NVRTC failed (error %u): %s", status,
            fetch(program, nvrtc->api.nvrtcGetProgramLogSize, nvrtc->api.nvrtcGetProgramLog, &log)
                ? log.data
                : "it left no log");
    nvrtc->api.nvrtcDestroyProgram(&program);
    aj_text_free(&log);
    return ok;
}
