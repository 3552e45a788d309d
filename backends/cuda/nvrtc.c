/* Loading NVRTC, and compiling with it. It makes a cubin where it can, since PTX fails on an older
 * driver. */
#include "backends/cuda/api.h"
#include "backends/gpu/symbols.h"
#include "base/memory.h"

#include <dlfcn.h>
#include <glob.h>
#include <limits.h>
#include <pthread.h>

enum { OLDEST_MAJOR = 12, NEWEST_MAJOR = 13, MOST_ARCHITECTURES = 256 };

static struct {
    pthread_mutex_t lock;
    aj_nvrtc by_major[NEWEST_MAJOR + 1]; /* each is zeroed until it loads */
} compilers = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* The folder of the library that holds an address, or "". */
static void folder_of(const void *address, char folder[PATH_MAX]) {
    Dl_info found;
    const char *slash = dladdr(address, &found) ? strrchr(found.dli_fname, '/') : NULL;
    aj_format(folder, PATH_MAX, "%.*s", slash ? (int)(slash - found.dli_fname) : 0,
              slash ? found.dli_fname : "");
}

/* NVRTC looks for its builtins by name alone, and not beside itself, unless they are loaded. */
static void load_builtins(const aj_nvrtc *nvrtc) {
    char folder[PATH_MAX], path[PATH_MAX];
    folder_of(*(void *const *)&nvrtc->api.nvrtcVersion, folder);
    aj_format(path, sizeof path, "%s/libnvrtc-builtins.so.%d.%d", folder, nvrtc->major,
              nvrtc->minor);
    dlopen(path, RTLD_NOW);
}

/* `below` may have wildcards. A root that is not set has nothing. */
static void *open_under(const char *root, const char *below, const char *name) {
    if (!root || !*root)
        return NULL;
    char pattern[PATH_MAX];
    aj_format(pattern, sizeof pattern, "%s/%s/%s", root, below, name);
    glob_t found;
    void *library = NULL;
    if (glob(pattern, 0, NULL, &found) == 0)
        library = dlopen(found.gl_pathv[0], RTLD_NOW);
    globfree(&found);
    return library;
}

/* NVIDIA's pip packages put it in nvidia/cu13/lib or nvidia/cuda_nvrtc/lib, which is beside our own
 * package if that came from pip too. */
static void *open_nvrtc(int major) {
    char name[32], own[PATH_MAX];
    aj_format(name, sizeof name, "libnvrtc.so.%d", major);
    folder_of(&compilers, own);
    const char *const places[][2] = {
        {secure_getenv("CUDA_HOME"), "lib*"},
        {strstr(own, "-packages/") ? own : NULL, "../nvidia/*/lib"},
        {secure_getenv("VIRTUAL_ENV"), "lib/*/site-packages/nvidia/*/lib"}};
    void *library = NULL;
    for (size_t i = 0; !library && i < AJ_COUNT(places); i++)
        library = open_under(places[i][0], places[i][1], name);
    library = library ? library : dlopen(name, RTLD_NOW);
    return library ? library : open_under("/usr/local/cuda", "lib64", name);
}

/* NULL if that version is not here. */
static const aj_nvrtc *load(int major) {
    static const char *const names[] = {AJ_NVRTC_FUNCTIONS(AJ_CUDA_NAME) NULL};
    aj_nvrtc *nvrtc = &compilers.by_major[major];
    pthread_mutex_lock(&compilers.lock);
    void *library = nvrtc->major ? NULL : open_nvrtc(major);
    if (library && aj_symbols_load(library, "NVRTC", names, &nvrtc->api, NULL) &&
        nvrtc->api.nvrtcVersion(&nvrtc->major, &nvrtc->minor) == 0)
        load_builtins(nvrtc);
    bool loaded = nvrtc->major;
    pthread_mutex_unlock(&compilers.lock);
    return loaded ? nvrtc : NULL;
}

/* The newest that it knows and that is no newer than the device's, or 0. */
static int nearest_architecture(const aj_nvrtc *nvrtc, int architecture) {
    int count = 0, known[MOST_ARCHITECTURES], nearest = 0;
    bool listed = nvrtc->api.nvrtcGetNumSupportedArchs(&count) == 0 &&
                  count <= MOST_ARCHITECTURES && nvrtc->api.nvrtcGetSupportedArchs(known) == 0;
    for (int i = 0; listed && i < count; i++)
        if (known[i] <= architecture && known[i] > nearest)
            nearest = known[i];
    return nearest;
}

const aj_nvrtc *aj_nvrtc_load(int driver_major, int architecture, aj_error *error) {
    int newest = driver_major < NEWEST_MAJOR ? driver_major : NEWEST_MAJOR;
    const aj_nvrtc *unsuited = NULL;
    for (int major = newest; major >= OLDEST_MAJOR; major--) {
        const aj_nvrtc *nvrtc = load(major);
        if (nvrtc && nearest_architecture(nvrtc, architecture))
            return nvrtc;
        unsuited = nvrtc ? nvrtc : unsuited;
    }
    if (unsuited)
        aj_error_set(error, AJ_UNAVAILABLE, "NVRTC %d.%d cannot compile for sm_%d", unsuited->major,
                     unsuited->minor, architecture);
    else if (newest < OLDEST_MAJOR)
        aj_error_set(error, AJ_UNAVAILABLE, "the driver is for CUDA %d, and %d or later is needed",
                     driver_major, OLDEST_MAJOR);
    else
        aj_error_set(error, AJ_UNAVAILABLE,
                     "no NVRTC for this driver: libnvrtc.so.%d is not in CUDA_HOME, NVIDIA's pip "
                     "packages, the library path or /usr/local/cuda; pip's adjoin[cuda] brings it",
                     newest);
    return NULL;
}

/* Appends the log, the cubin or the PTX. */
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

bool aj_nvrtc_compile(const aj_nvrtc *nvrtc, const char *source, int architecture, aj_text *image,
                      aj_error *error) {
    char target[32];
    int nearest = nearest_architecture(nvrtc, architecture);
    bool is_known = nearest == architecture;
    aj_format(target, sizeof target, "-arch=%s_%d", is_known ? "sm" : "compute", nearest);
    /* The second is for native ops. The last is new in 13, and keeps NVRTC from loading the driver
     * to keep a cache of its own. */
    const char *const options[] = {target, "-default-device", "-fmad=false", "-w", "-no-cache"};
    int count = (int)AJ_COUNT(options) - (nvrtc->major < 13);
    aj_nvrtc_program program = NULL;
    aj_text log = {0};
    unsigned status = nvrtc->api.nvrtcCreateProgram(&program, source, "kernel.cu", 0, NULL, NULL);
    if (status != 0)
        return aj_fail(error, AJ_UNAVAILABLE, "NVRTC cannot start (error %u)", status);
    status = nvrtc->api.nvrtcCompileProgram(program, count, options);
    bool ok =
        status == 0 &&
        (is_known ? fetch(program, nvrtc->api.nvrtcGetCUBINSize, nvrtc->api.nvrtcGetCUBIN, image)
                  : fetch(program, nvrtc->api.nvrtcGetPTXSize, nvrtc->api.nvrtcGetPTX, image));
    if (!ok && image->failed)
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
