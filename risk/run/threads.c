#include "risk/run/threads.h"

#include "base/file.h"

#include <math.h>
#include <sched.h>
#include <unistd.h>

static double quota_in_cores(void) {
    aj_text text = {0};
    double cores = INFINITY;
    if (aj_file_read("/sys/fs/cgroup/cpu.max", 1 << 16, &text, NULL)) {
        char *rest; /* "150000 100000", or "max 100000" */
        double quota = aj_parse_number(text.data, &rest), period = aj_parse_number(rest, NULL);
        cores = quota > 0 && period > 0 ? ceil(quota / period) : cores;
    }
    aj_text_free(&text);
    return cores;
}

int aj_usable_cores(void) {
    cpu_set_t allowed;
    long cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                     ? CPU_COUNT(&allowed)
                     : sysconf(_SC_NPROCESSORS_ONLN);
    return (int)fmax(1, fmin(fmin((double)cores, quota_in_cores()), AJ_MAX_THREADS));
}

void aj_helpers_start(aj_helpers *helpers, size_t wanted, void *(*help)(void *), void *shared) {
    helpers->count = 0;
    while (helpers->count < wanted &&
           pthread_create(&helpers->threads[helpers->count], NULL, help, shared) == 0)
        helpers->count++;
}

void aj_helpers_join(aj_helpers *helpers) {
    while (helpers->count)
        pthread_join(helpers->threads[--helpers->count], NULL);
}
