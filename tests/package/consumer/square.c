/* Prints 2 x^2 and its slope at x = 3. It is both C and C++. */
#include <adjoin/adjoin.h>
#include <stdio.h>

int main(void) {
    aj_tape *tape = aj_tape_new(NULL);
    aj_value x = aj_input(tape, "x", 3);
    aj_output(tape, "y", aj_mul(2, aj_relu(aj_mul(x, x))));

    aj_error error;
    aj_kernel *kernel = aj_compile(tape, NULL, &error);
    aj_result *result = kernel ? aj_run(kernel, NULL, &error) : NULL;
    if (result)
        printf("%g %g\n", aj_result_value(result, "y").value,
               aj_result_greek(result, "y", "x").value);
    else
        puts(error.message);
    aj_result_free(result);
    aj_kernel_free(kernel);
    aj_tape_free(tape);
    return 0;
}
