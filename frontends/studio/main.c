/* The commands that the studio's page runs: three of adjoin's, and one of its own. */
#include "frontends/cli/commands.h"
#include "frontends/studio/graph.h"

static const cli_command commands[] = {
    {"price", CLI_NEEDS_FILE, "price and Greeks", cli_price, CLI_PRICING | CLI_RISK},
    {"ops", CLI_MAY_TAKE_FILE, "check the ops", cli_ops, CLI_POINT | CLI_FORMAT},
    {"emit", CLI_NEEDS_FILE, "a listing", cli_emit, CLI_PAYOFF | CLI_COMPILE | CLI_STAGE},
    {"graph", CLI_NEEDS_FILE, "an op's value and slope", studio_graph, CLI_RISK},
};

int main(int argc, char **argv) {
    cli_program program = {"adjoin", "The engine of the studio.", commands, AJ_COUNT(commands)};
    return cli_main(&program, argc, argv);
}
