/* The GLSL dialect. Without `precise`, a driver may reassociate arithmetic. */
#include "codegen/emit/gpu.h"

static const char prelude[] = {
#include "codegen/emit/glsl.prelude.inc"
};
static const char functions[] = {
#include "codegen/emit/glsl_functions.prelude.inc"
};

static const char *source_of(const aj_native *native) { return native->glsl; }

const aj_gpu_language aj_glsl = {.name = "GLSL",
                                 .heading = "#version 450\n",
                                 .prelude = prelude,
                                 .functions = functions,
                                 .declare = "precise real",
                                 .suffix64 = "LF",
                                 .suffix32 = "f",
                                 .inlines_everything = true,
                                 .source_of = source_of};
