/* One thread does all the work. */
#include "risk/run/threads.h"

int aj_usable_cores(void) { return 1; }

void aj_helpers_start(aj_helpers *helpers, size_t wanted, void *(*help)(void *), void *shared) {
    (void)wanted, (void)help, (void)shared;
    helpers->count = 0;
}

void aj_helpers_join(aj_helpers *helpers) { (void)helpers; }
