#include "base/level.h"

#include "base/text.h"

#include <math.h>
#include <string.h>

/* Nobody quotes a value this large, such as a price or a notional, as a percentage. */
static bool is_amount(double base) { return fabs(base) > 1; }

/* Rates and correlations are honestly negative, so a minus sign alone shows nothing. A rate is
 * small, and a correlation can be told from a vol only by its name. */
static bool looks_like_shift(const char *name, const char *text, double level, double base) {
    bool is_percentage = strchr(text, '%');
    bool is_small = fabs(level) <= fabs(base) / 2;
    bool is_correlation = strcasestr(name, "rho") || strcasestr(name, "cor");
    if (is_correlation && !is_amount(base))
        return false;
    if (*text == '+')
        return base != 0 && fabs(level - base) > fabs(base) / 4;
    if (*text == '-' && is_amount(base))
        return is_small && (is_percentage || base > 0);
    if (*text == '-')
        return is_small && is_percentage && base >= 0.1 && level >= -0.1;
    return is_small && is_percentage && is_amount(base);
}

aj_level_doubt aj_doubt_level(const char *name, const char *text, double level, double base) {
    aj_level_doubt doubt = {.operation = strchr(text, '%') && is_amount(base) ? '*' : '+'};
    if (!looks_like_shift(name, text, level, base))
        return doubt;
    bool is_change = doubt.operation == '*' && (*text == '+' || *text == '-');
    char shift[64];
    if (is_change)
        aj_format(shift, sizeof shift, "%.12g", 1 + level);
    else
        aj_format(shift, sizeof shift, "%s", text + (*text == '+'));
    aj_format(doubt.cause, sizeof doubt.cause,
              "'%.60s' was read as a level, so '%.200s' is %s and no longer %s; to shift it, write "
              "%.200s%c=%s",
              text, name, aj_shortest(level).text, aj_shortest(base).text, name, doubt.operation,
              shift);
    return doubt;
}
