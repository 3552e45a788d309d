/* The commands of `adjoin`. */
#include "frontends/cli/commands.h"

static const cli_command commands[] = {
    {"price", CLI_NEEDS_FILE, "price and Greeks", cli_price, CLI_PRICING | CLI_RISK | CLI_REPORT},
    {"explain", CLI_NEEDS_FILE, "the change between two markets, split among the inputs",
     cli_explain, CLI_PRICING | CLI_TWO_MARKETS | CLI_REPORT},
    {"check", CLI_NEEDS_FILE, "conformance: backends against the oracle, Greeks against bumps",
     cli_check, CLI_PRICING | CLI_GAMMA | CLI_REPORT},
    {"ops", CLI_MAY_TAKE_FILE, "list and check the standard ops, and the file's own", cli_ops,
     CLI_PAYOFF | CLI_BACKEND | CLI_DEVICE | CLI_POINT | CLI_FORMAT},
    {"backends", CLI_NO_FILE, "what runs here, and why not", cli_backends, CLI_DEVICE | CLI_FORMAT},
    {"emit", CLI_NEEDS_FILE, "the code for a --backend (no device needed), or a compiler --stage",
     cli_emit, CLI_PAYOFF | CLI_COMPILE | CLI_DEVICE | CLI_STAGE},
    {"record", CLI_NEEDS_FILE, "save the tape", cli_record, CLI_PAYOFF | CLI_OUT},
};

int main(int argc, char **argv) {
    cli_program program = {"adjoin", "Monte Carlo prices with every Greek.", commands,
                           AJ_COUNT(commands)};
    int status = cli_main(&program, argc, argv);
    aj_release_devices();
    return status;
}
