/* The fewest digits of a double. Their definition costs up to three calls each of printf and
 * strtod, so numbers of ordinary size are done in exact integer arithmetic, to the same digits. */
#include "base/text.h"

#include <math.h>
#include <string.h>

enum { FEWEST_DIGITS = 15, MOST_DIGITS = 17, FRACTION_BITS = 52 };

__extension__ typedef unsigned __int128 wide;

static aj_digits by_definition(double number) {
    aj_digits digits;
    for (int precision = FEWEST_DIGITS; precision <= MOST_DIGITS; precision++) {
        aj_format(digits.text, sizeof digits.text, "%.*g", precision, number);
        if (aj_parse_number(digits.text, NULL) == number)
            break;
    }
    return digits;
}

/* `whole` over 10^decimals. */
typedef struct decimal {
    uint64_t whole;
    int decimals;
} decimal;

/* The magnitude is mantissa * 2^exponent, so times 10^decimals it is mantissa * 5^decimals over a
 * power of 2. The next double is 5^decimals away on that scale, and a rounding reads back as this
 * one if it moves less than half as far. No power of 2 in range needs more than 15 digits, so the
 * nearer double below one never matters. */
static decimal round_to_fewest(double magnitude) {
    int exponent;
    uint64_t mantissa = (uint64_t)(frexp(magnitude, &exponent) * 0x1p53), five_power = 1;
    decimal rounded = {0};
    for (int shift = FRACTION_BITS + 1 - exponent;; shift--, five_power *= 5, rounded.decimals++) {
        wide scaled = (wide)mantissa * five_power, unit = (wide)1 << shift;
        rounded.whole = (uint64_t)(scaled >> shift);
        if (rounded.whole < 100000000000000)
            continue;
        wide below = scaled & (unit - 1), above = unit - below;
        bool rounds_up = above < below || (above == below && rounded.whole % 2);
        rounded.whole += rounds_up;
        if (2 * (rounds_up ? above : below) < five_power)
            return rounded;
    }
}

static aj_digits write_out(bool is_negative, decimal number) {
    for (; number.decimals && number.whole % 10 == 0; number.decimals--)
        number.whole /= 10;
    char room[sizeof(aj_digits) * 2] = "", *at = room + sizeof(aj_digits);
    for (int place = 0; number.whole || place <= number.decimals; place++, number.whole /= 10) {
        if (place && place == number.decimals)
            *--at = '.';
        *--at = (char)('0' + number.whole % 10);
    }
    if (is_negative)
        *--at = '-';
    aj_digits digits;
    memcpy(digits.text, at, sizeof digits.text);
    return digits;
}

aj_digits aj_shortest(double number) {
    double magnitude = fabs(number);
    if (magnitude < 1e15 && magnitude == (double)(int64_t)magnitude)
        return write_out(signbit(number), (decimal){(uint64_t)magnitude, 0});
    if (magnitude >= 1e-4 && magnitude < 1e14) /* which printf writes with no exponent */
        return write_out(number < 0, round_to_fewest(magnitude));
    return by_definition(number);
}
