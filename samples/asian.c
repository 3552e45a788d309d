/* Records and prices the Asian call of asian.adj through the C API. */
#include <adjoin/adjoin.h>
#include <stdio.h>

enum { STEPS = 252 };

static void record_asian(aj_tape *tape) {
    aj_value spot = aj_input(tape, "spot", 100);
    aj_value strike = aj_input(tape, "strike", 100);
    aj_value vol = aj_input(tape, "vol", 0.2);
    aj_value rate = aj_input(tape, "rate", 0.03);
    aj_value maturity = aj_input(tape, "maturity", 1);

    aj_value dt = aj_div(maturity, STEPS), variance = aj_mul(vol, vol);
    aj_value drift = aj_mul(aj_sub(rate, aj_div(variance, 2)), dt);
    aj_value deviation = aj_mul(vol, aj_sqrt(dt));
    aj_value s = spot, total = aj_number(0);
    for (int i = 0; i < STEPS; i++) {
        aj_value shock = aj_mul(deviation, aj_normal(tape));
        s = aj_mul(s, aj_exp(aj_add(drift, shock)));
        total = aj_add(total, s);
    }
    aj_value payoff = aj_max(aj_sub(aj_div(total, STEPS), strike), 0);
    aj_value discount = aj_exp(aj_neg(aj_mul(rate, maturity)));
    aj_output(tape, "price", aj_mul(discount, payoff));
}

static void print(const char *name, aj_estimate estimate) {
    printf("%-9s %10.5f +- %.5f\n", name, estimate.value, estimate.error);
}

int main(void) {
    aj_error error;
    aj_tape *tape = aj_tape_new(NULL);
    record_asian(tape);
    aj_kernel *kernel = aj_compile(tape, NULL, &error);
    aj_result *result = kernel ? aj_run(kernel, NULL, &error) : NULL;
    int status = !result;
    if (result) {
        print("price", aj_result_value(result, "price"));
        for (size_t i = 0; i < aj_tape_inputs(tape); i++)
            print(aj_tape_input_name(tape, i), aj_result_greek_at(result, 0, i));
    } else {
        fprintf(stderr, "%s\n", error.message);
    }
    aj_result_free(result);
    aj_kernel_free(kernel);
    aj_tape_free(tape);
    return status;
}
