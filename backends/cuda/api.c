/* Loading the CUDA driver. */
#include "backends/cuda/api.h"

#include "backends/gpu/symbols.h"

#include <dlfcn.h>
#include <pthread.h>

static struct {
    aj_cuda_api api;
    bool loaded;
    aj_error why_not;
} driver;

bool aj_cuda_check(unsigned status, const char *call, aj_error *error) {
    if (status == 0)
        return true;
    const char *name = NULL, *meaning = NULL;
    driver.api.cuGetErrorName(status, &name);
    driver.api.cuGetErrorString(status, &meaning);
    return aj_fail(error, AJ_UNAVAILABLE, "the CUDA driver failed in %s: %s (%s, %u)", call,
                   meaning ? meaning : "no reason given", name ? name : "unknown error", status);
}

static void load_driver(void) {
    static const char *const names[] = {AJ_CUDA_FUNCTIONS(AJ_CUDA_NAME) NULL};
    aj_error *error = &driver.why_not;
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    driver.loaded = (library || aj_fail(error, AJ_UNAVAILABLE, "no CUDA driver: %s", dlerror())) &&
                    aj_symbols_load(library, "the CUDA driver", names, &driver.api, error) &&
                    aj_cuda_check(driver.api.cuInit(0), "cuInit", error);
}

const aj_cuda_api *aj_cuda_load(aj_error *error) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_driver);
    return driver.loaded || aj_fail_as(error, &driver.why_not) ? &driver.api : NULL;
}
