#include "base/rounding.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DIGITS = 15, MOST_DECIMALS = 9 };

/* The power of ten of the first digit, once the number is rounded to `digits`. */
static int leading_place(double number, int digits) {
    aj_digits scientific;
    aj_format(scientific.text, sizeof scientific.text, "%.*e", digits - 1, number);
    return (int)strtol(strchr(scientific.text, 'e') + 1, NULL, 10);
}

/* The number with its last digit at the power of ten `place`. */
static aj_digits to_place(double number, int place) {
    aj_digits digits;
    double unit = pow(10, place);
    if (fabs(number) <= unit / 2)
        number = 0; /* and not "-0.00" */
    int leading = leading_place(number, MOST_DIGITS);
    bool is_huge = leading >= MOST_DIGITS;
    bool is_tiny = place < -MOST_DECIMALS && leading < -3;
    if (is_huge || is_tiny) {
        int decimals = leading > place ? leading - place : 0;
        aj_format(digits.text, sizeof digits.text, "%.*e", decimals, number);
    } else if (number == 0) {
        int decimals = place < 0 && place >= -MOST_DECIMALS ? -place : 0;
        aj_format(digits.text, sizeof digits.text, "%.*f", decimals, 0.0);
    } else if (place > 0) {
        aj_format(digits.text, sizeof digits.text, "%.0f", round(number / unit) * unit);
    } else {
        aj_format(digits.text, sizeof digits.text, "%.*f", -place, number);
    }
    return digits;
}

aj_rounded aj_round_to_error(double value, double error) {
    aj_rounded rounded = {{"not finite"}, {"n/a"}};
    if (!isfinite(value))
        return rounded;
    if (!isfinite(error) || error == 0) {
        aj_format(rounded.value.text, sizeof rounded.value.text, "%.*g",
                  error == 0 ? MOST_DIGITS : 6, value + 0.0);
        if (error == 0)
            rounded.error = (aj_digits){"0"};
        return rounded;
    }
    int place = leading_place(error, 2) - 1;
    int finest = value == 0 ? place : leading_place(value, MOST_DIGITS) - MOST_DIGITS + 1;
    rounded.value = to_place(value, place > finest ? place : finest);
    rounded.error = to_place(error, place);
    return rounded;
}
