/* adjoin-mpi: `adjoin price`, with the ranks as its team. */
#include "frontends/cli/commands.h"
#include "frontends/mpi/ranks.h"

/* The ranks of a machine take its GPUs in turn from `first`, as far as those are of one kind. */
static int choose_device(const char *backend, int first) {
    bool is_vulkan = backend && strcmp(backend, "vulkan") == 0;
    bool may_be_cuda = !backend || strcmp(backend, "auto") == 0 || strcmp(backend, "cuda") == 0;
    int turn = ranks_local_number();
    if (turn == 0 || !(is_vulkan || may_be_cuda))
        return first;
    const char *name = is_vulkan ? "vulkan" : "cuda";
    aj_backend_info kind = aj_backend_probe(name, first);
    int alike = 1;
    while (kind.available && alike <= turn &&
           strcmp(aj_backend_probe(name, first + alike).detail, kind.detail) == 0)
        alike++;
    return first + turn % alike;
}

static int price(const cli_options *given) {
    cli_options options = *given;
    options.run.team = ranks_team();
    if (ranks_team()->rank > 0)
        options.report = options.samples = NULL;
    options.compile.device = choose_device(options.compile.backend, options.compile.device);
    return cli_price(&options);
}

int main(int argc, char **argv) {
    static const cli_command command = {"price", CLI_NEEDS_FILE, "price and Greeks", price,
                                        CLI_PRICING | CLI_RISK | CLI_REPORT};
    cli_program program = {"adjoin-mpi", "`adjoin price`, spread over the ranks of mpirun.",
                           &command, 1};
    ranks_start(&argc, &argv);
    return ranks_finish(cli_main(&program, argc, argv));
}
