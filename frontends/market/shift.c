#include "frontends/market/shift.h"

#include "frontends/market/name.h"

#include <math.h>

static bool is_scaling(char operation) { return operation == '*' || operation == '/'; }

char aj_cut_operation(char *name) {
    name = aj_trim(name);
    size_t length = strlen(name);
    if (length < 2 || !strchr("*/+-", name[length - 1]))
        return 0;
    char operation = name[length - 1];
    name[length - 1] = '\0';
    return operation;
}

const char *aj_fault_of_shift(char operation, const char *written, aj_datum amount) {
    if (amount.kind == AJ_TENOR_DATUM && !is_scaling(operation))
        return NULL;
    if (amount.kind != AJ_NUMBER_DATUM)
        return "is not a number";
    bool is_change = strchr(written, '%') && (*written == '+' || amount.number < 0);
    return is_scaling(operation) && is_change
               ? "is a change and not a factor; write 0.9 or 90% for a fall of 10%"
               : NULL;
}

static const char *shift_number(double *number, char operation, aj_datum amount) {
    if (amount.kind != AJ_NUMBER_DATUM)
        return "is a number, and only a date moves by a tenor";
    switch (operation) {
    case '*': *number *= amount.number; break;
    case '/': *number /= amount.number; break;
    case '+': *number += amount.number; break;
    default: *number -= amount.number;
    }
    return isfinite(*number) ? NULL : "would no longer be finite";
}

static aj_tenor reversed(aj_tenor t) {
    return (aj_tenor){(int16_t)-t.years, (int16_t)-t.months, (int16_t)-t.weeks, (int16_t)-t.days};
}

static const char *shift_day(int32_t *day, char operation, aj_datum amount) {
    bool is_tenor = amount.kind == AJ_TENOR_DATUM, is_back = operation == '-';
    if (is_scaling(operation) || (!is_tenor && amount.number != floor(amount.number)))
        return "is a date, and moves only by whole days or a tenor";
    aj_date date = aj_fixed_date(*day);
    bool is_in_range;
    if (is_tenor) {
        is_in_range =
            aj_add_tenor(date, is_back ? reversed(amount.tenor) : amount.tenor, &date, NULL);
    } else {
        double days = is_back ? -amount.number : amount.number;
        is_in_range = fabs(days) < INT32_MAX && aj_add_days(date, (int64_t)days, &date, NULL);
    }
    *day = date.day;
    return is_in_range ? NULL : "would leave the years 1900 to 2199";
}

const char *aj_shift_datum(aj_datum *datum, char operation, aj_datum amount) {
    switch (datum->kind) {
    case AJ_NUMBER_DATUM: return shift_number(&datum->number, operation, amount);
    case AJ_DATE_DATUM: return shift_day(&datum->day, operation, amount);
    case AJ_MISSING_DATUM: return NULL;
    default: return "is neither a number nor a date";
    }
}

const char *aj_doubt_percentage(aj_sentence *cause, const char *name, char operation,
                                const char *written, aj_datum amount, aj_datum base) {
    bool is_amount = base.kind == AJ_NUMBER_DATUM && fabs(base.number) > 2;
    if (is_scaling(operation) || !is_amount || !strchr(written, '%') || amount.number == 0)
        return "";
    double change = operation == '-' ? -amount.number : amount.number;
    return aj_say(cause,
                  "'%.60s' adds %s to '%.200s', which is %s; for that share of it, write "
                  "%.200s*=%.12g",
                  written, aj_shortest(change).text, name, aj_shortest(base.number).text, name,
                  1 + change);
}
