/* Registers swish as a macro with no derivative, and compares adjoints with a central bump. */
#include <adjoin/adjoin.h>
#include <math.h>
#include <stdio.h>

static aj_value swish(aj_value x) { return aj_mul(x, aj_sigmoid(x)); }

static aj_result *run_at(const aj_kernel *kernel, double x, aj_error *error) {
    aj_binding input = {"x", x};
    aj_run_options options = aj_run_defaults();
    options.inputs = &input;
    options.input_count = 1;
    return kernel ? aj_run(kernel, &options, error) : NULL;
}

int main(void) {
    static const char *const names[] = {"relu", "softplus", "sigmoid", "norm_cdf", "swish", NULL};
    const double x = 0.3, h = 0.001;
    aj_error error;

    aj_ops *ops = aj_ops_new();
    bool added = aj_ops_add_unary(ops, "swish", swish, &error);
    aj_tape *tape = aj_tape_new(ops);
    aj_value input = aj_input(tape, "x", x);
    for (int i = 0; names[i]; i++)
        aj_output(tape, names[i], aj_unary(names[i], input));

    aj_kernel *kernel = added ? aj_compile(tape, NULL, &error) : NULL;
    aj_result *at = run_at(kernel, x, &error), *up = run_at(kernel, x + h, &error),
              *down = run_at(kernel, x - h, &error);
    bool ran = at && up && down, agree = ran;
    if (ran)
        printf("%-9s %12s %12s %12s\n", "op", "value", "adjoint", "bump");
    else
        fprintf(stderr, "%s\n", error.message);
    for (int i = 0; ran && names[i]; i++) {
        double adjoint = aj_result_greek(at, names[i], "x").value;
        double rise = aj_result_value(up, names[i]).value - aj_result_value(down, names[i]).value;
        printf("%-9s %12.9f %12.9f %12.9f\n", names[i], aj_result_value(at, names[i]).value,
               adjoint, rise / (2 * h));
        agree &= fabs(adjoint - rise / (2 * h)) < h * h;
    }

    aj_result_free(at);
    aj_result_free(up);
    aj_result_free(down);
    aj_kernel_free(kernel);
    aj_tape_free(tape);
    aj_ops_free(ops);
    return !agree;
}
