#include "risk/stages/inspect.h"

const aj_kernel *aj_greek_source(const aj_kernel *kernel, size_t index) {
    const aj_stages *s = kernel->stages;
    if (index == 0)
        return s ? s->kernel : kernel;
    return s && index <= s->sweeps.count ? s->sweeps.items[index - 1].kernel : NULL;
}

bool aj_has_arcs(const aj_kernel *kernel) {
    const aj_kernel *source;
    for (size_t i = 0; (source = aj_greek_source(kernel, i)); i++)
        if (source->arcs)
            return true;
    return false;
}

bool aj_reads_live_value(const aj_kernel *kernel, size_t output) {
    return kernel->stages && kernel->stages->noises[output] & AJ_FROM_LIVE_VALUE;
}

bool aj_is_estimated(const aj_kernel *kernel, size_t output) {
    const aj_program *program = &kernel->tape->program;
    return program->nodes.items[program->results.items[output]].flags & AJ_RANDOM ||
           aj_reads_live_value(kernel, output);
}
