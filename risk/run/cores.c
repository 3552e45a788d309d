/* How many cores this process may use: its affinity, and a container's CPU quota. */
#include "base/file.h"
#include "risk/run/session.h"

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
