/* Times a calibration loop: one small tape without draws, rerun on new inputs. */
#include "base/clock.h"

#include <adjoin/adjoin.h>
#include <stdio.h>

enum { RUNS = 200000 };

int main(void) {
    aj_tape *tape = aj_tape_new(NULL);
    aj_value forward = aj_input(tape, "forward", 100), vol = aj_input(tape, "vol", 0.2);
    aj_output(tape, "price", aj_black(forward, 105, vol, aj_input(tape, "time", 1)));
    aj_error error;
    aj_kernel *kernel = aj_compile(tape, NULL, &error);
    aj_binding binding = {.name = "vol"};
    aj_run_options options = aj_run_defaults();
    options.inputs = &binding;
    options.input_count = 1;
    double vega = 0, start = aj_seconds();
    bool ok = kernel != NULL;
    for (int i = 0; ok && i < RUNS; i++) {
        binding.value = 0.1 + 0.2 * i / RUNS;
        aj_result *result = aj_run(kernel, &options, &error);
        ok = result != NULL;
        vega += ok ? aj_result_greek(result, "price", "vol").value / RUNS : 0;
        aj_result_free(result);
    }
    if (ok)
        printf(
            "%.2f microseconds per rerun of black(), %zu nodes, with 3 Greeks (mean vega %.4f)\n",
            1e6 * (aj_seconds() - start) / RUNS, aj_tape_nodes(tape), vega);
    else
        fprintf(stderr, "%s\n", error.message);
    aj_kernel_free(kernel);
    aj_tape_free(tape);
    return !ok;
}
