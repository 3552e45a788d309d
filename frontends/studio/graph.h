/* The studio's own command, which draws an op. */
#ifndef AJ_STUDIO_GRAPH_H
#define AJ_STUDIO_GRAPH_H

#include "frontends/cli/options.h"

/* Standard input is a script that calls an op of the options' file. It prints, as JSON, that
 * script's tape, and its first output's value and slope at each rung of the one --ladder. Where a
 * ladder of `price` would fail, at a rung outside the op's domain, both are null. */
int studio_graph(const cli_options *options);

#endif
