/* Plain C functions of doubles as native ops. */
#include <adjoin/ops.h>
#include <math.h>

static double value_of(aj_any_function function, const double *x, size_t count) {
    switch (count) {
    case 1: return ((double (*)(double))function)(x[0]);
    case 2: return ((double (*)(double, double))function)(x[0], x[1]);
    case 3: return ((double (*)(double, double, double))function)(x[0], x[1], x[2]);
    case AJ_MOST_DOUBLES:
        return ((double (*)(double, double, double, double))function)(x[0], x[1], x[2], x[3]);
    default: return NAN;
    }
}

void aj_native_of_doubles(const double *arguments, size_t count, double *results, void *data) {
    results[0] = value_of(*(const aj_any_function *)data, arguments, count);
}
