/* Defines one aj_isa. The file that includes this says which, through ISA, ISA_FLAGS, LANES and the
 * names of SLEEF's functions. */
#include "backends/cpu/draws.h"
#include "backends/cpu/isa.h"
#include "backends/cpu/rows.h"
#include "backends/cpu/sums.h"

#define QUOTE_EXPANDED(name) #name
#define QUOTE(name) QUOTE_EXPANDED(name)
#define SYMBOL_EXPANDED(name) aj_isa_##name
#define SYMBOL(name) SYMBOL_EXPANDED(name)

static const char *const flags[] = {ISA_FLAGS};

const aj_isa SYMBOL(ISA) = {.name = QUOTE(ISA),
                            .lanes = LANES,
                            .flags = flags,
                            .functions64 = sleef64,
                            .functions32 = sleef32,
                            .draw = draw,
                            .normals = normals,
                            .mirror = mirror,
                            .average = average,
                            .accumulate = accumulate,
                            .operations = operations,
                            .execute = execute};
