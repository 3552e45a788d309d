/* The table of a GPU backend that a build leaves out, but for its name and its `emit`. The file
 * that includes this gives the reason, as ABSENCE. */
#ifndef AJ_BACKENDS_GPU_ABSENT_H
#define AJ_BACKENDS_GPU_ABSENT_H

#include "backends/gpu/gpu.h"

static const aj_error absence = {AJ_UNAVAILABLE, ABSENCE};

static aj_probe probe(int device) {
    (void)device;
    return aj_probe_refusal(&absence);
}

static aj_code *compile(const aj_build *build, aj_error *error) {
    (void)build;
    aj_fail_as(error, &absence);
    return NULL;
}

static void release(aj_code *code) { (void)code; }

#define AJ_ABSENT_GPU .probe = probe, .compile = compile, .release = release, AJ_GPU_BACKEND

#endif
