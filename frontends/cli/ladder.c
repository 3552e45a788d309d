#include "frontends/cli/ladder.h"

#include "base/level.h"
#include "base/text.h"
#include "frontends/market/date.h"
#include "frontends/market/number.h"
#include "frontends/market/shift.h"

#include <math.h>
#include <stdlib.h>

#include <adjoin/dates.h>

/* ---- Reading ---- */

static bool parse_real(const char *text, double *number) {
    aj_reading reading = aj_read_number(text, AJ_DECIMAL_POINT);
    *number = reading.value;
    return !reading.fault && !text[strspn(text, "0123456789.eE+-%")];
}

static bool parse_day(const char *text, double *day) {
    aj_date date = {0};
    bool ok = aj_date_parse(text, &date, NULL);
    *day = date.day;
    return ok;
}

static bool is_signed(const char *text) { return *text == '+' || *text == '-'; }

/* A number or, for a shift, a tenor as its days. */
static bool parse_end(cli_ladder *ladder, const char *text, double *end) {
    aj_tenor tenor;
    if (ladder->axis.move != AJ_MOVE_PLUS || !aj_read_tenor(text + is_signed(text), &tenor))
        return parse_real(text, end);
    ladder->has_tenors = true;
    ladder->has_months |= tenor.years || tenor.months;
    *end = (*text == '-' ? -1 : 1) * (7 * tenor.weeks + tenor.days);
    return true;
}

static aj_move cut_move(char *name) {
    char *last = name + strlen(name) - (*name != '\0');
    aj_move move = *last == '*' ? AJ_MOVE_TIMES : *last == '+' ? AJ_MOVE_PLUS : AJ_MOVE_TO;
    if (move != AJ_MOVE_TO)
        *last = '\0';
    return move;
}

/* A label may hold any character, so the name ends at the last '='. */
bool cli_ladder_parse(char *text, cli_ladder *ladder) {
    char *equals = strrchr(text, '='), *colon = equals ? strchr(equals, ':') : NULL;
    if (!colon)
        return false;
    *equals = *colon = '\0';
    *ladder = (cli_ladder){{{.input = text}, cut_move(text)}, equals + 1, .to = colon + 1};
    aj_ladder *rungs = &ladder->axis.ladder;
    ladder->has_dates = ladder->axis.move == AJ_MOVE_TO && parse_day(ladder->from, &rungs->from);
    if (ladder->has_dates)
        return parse_day(ladder->to, &rungs->to);
    return parse_end(ladder, ladder->from, &rungs->from) &&
           parse_end(ladder, ladder->to, &rungs->to);
}

/* ---- Against the tape ---- */

/* "spot*=0.9:1.1:5" for "spot=-10%:+10%:5", and otherwise the same ends. */
static void spell_shift(const cli_ladder *ladder, char operation, aj_text *text) {
    const aj_ladder *rungs = &ladder->axis.ladder;
    aj_text_printf(text, "%s%c=", rungs->input, operation);
    if (operation == '*' && (is_signed(ladder->from) || is_signed(ladder->to)))
        aj_text_printf(text, "%.12g:%.12g", 1 + rungs->from, 1 + rungs->to);
    else
        aj_text_printf(text, "%s:%s", ladder->from, ladder->to);
    aj_text_printf(text, ":%zu", rungs->count);
}

/* Frees the message. */
static bool warn(aj_tape *tape, aj_text *message, aj_error *error) {
    aj_tape_locate(tape, NULL, 0);
    if (message->failed)
        aj_tape_fail_memory(tape);
    else
        aj_tape_warn(tape, "level", message->data);
    aj_text_free(message);
    return aj_tape_ok(tape, error);
}

static bool doubt_levels(const cli_ladder *ladder, double base, aj_tape *tape, aj_error *error) {
    const aj_ladder *rungs = &ladder->axis.ladder;
    aj_level_doubt doubt = aj_doubt_level(rungs->input, ladder->from, rungs->from, base);
    if (!*doubt.cause)
        doubt = aj_doubt_level(rungs->input, ladder->to, rungs->to, base);
    if (!*doubt.cause)
        return true;
    aj_text message = {0};
    aj_text_printf(&message,
                   "the ladder from '%s' to '%s' was read as levels, so '%s' runs from %s to %s, "
                   "though it is %s; to shift it, write ",
                   ladder->from, ladder->to, rungs->input, aj_shortest(rungs->from).text,
                   aj_shortest(rungs->to).text, aj_shortest(base).text);
    spell_shift(ladder, doubt.operation, &message);
    return warn(tape, &message, error);
}

static bool is_meant_as_share(const char *written, double amount, double base) {
    aj_sentence cause;
    return *aj_doubt_percentage(&cause, "", '+', written, (aj_datum){.number = amount},
                                (aj_datum){.number = base});
}

static bool doubt_amounts(const cli_ladder *ladder, double base, aj_tape *tape, aj_error *error) {
    const aj_ladder *rungs = &ladder->axis.ladder;
    if (!is_meant_as_share(ladder->from, rungs->from, base) &&
        !is_meant_as_share(ladder->to, rungs->to, base))
        return true;
    aj_text message = {0};
    aj_text_printf(&message,
                   "the ladder from '%s' to '%s' adds from %s to %s to '%s', which is %s; for "
                   "those shares of it, write %s*=%.12g:%.12g:%zu",
                   ladder->from, ladder->to, aj_shortest(rungs->from).text,
                   aj_shortest(rungs->to).text, rungs->input, aj_shortest(base).text, rungs->input,
                   1 + rungs->from, 1 + rungs->to, rungs->count);
    return warn(tape, &message, error);
}

static bool check_factor(const char *name, const char *written, double factor, aj_error *error) {
    const char *fault = aj_fault_of_shift('*', written, (aj_datum){.number = factor});
    return !fault || aj_fail(error, AJ_INVALID, "the ladder of '%s' has the end '%s', which %s",
                             name, written, fault);
}

static bool review_date(const cli_ladder *ladder, aj_error *error) {
    const char *name = ladder->axis.ladder.input;
    if (ladder->axis.move == AJ_MOVE_TO && !ladder->has_dates)
        return aj_fail(
            error, AJ_INVALID,
            "'%s' is a date, so its ladder runs between dates, or adds days as %s+= does", name,
            name);
    return !ladder->has_months ||
           aj_fail(error, AJ_INVALID,
                   "the ladder of '%s' takes even steps, but months differ in length; write days "
                   "or weeks, or use a scenario file with a column '%s+'",
                   name, name);
}

static bool review_number(const cli_ladder *ladder, double base, aj_tape *tape, aj_error *error) {
    const aj_ladder *rungs = &ladder->axis.ladder;
    if (ladder->has_dates || ladder->has_tenors)
        return aj_fail(error, AJ_INVALID, "'%s' is a number, but its ladder has %s", rungs->input,
                       ladder->has_dates ? "dates" : "tenors");
    switch (ladder->axis.move) {
    case AJ_MOVE_TIMES:
        return check_factor(rungs->input, ladder->from, rungs->from, error) &&
               check_factor(rungs->input, ladder->to, rungs->to, error);
    case AJ_MOVE_PLUS: return doubt_amounts(ladder, base, tape, error);
    default: return doubt_levels(ladder, base, tape, error);
    }
}

/* Of the inputs that are marked, the one that is farthest from 0. */
static size_t largest_input(const aj_tape *tape, const bool *marks) {
    size_t largest = AJ_NOT_FOUND;
    for (size_t i = 0; i < aj_tape_inputs(tape); i++)
        if (marks[i] && (largest == AJ_NOT_FOUND || fabs(aj_tape_input_value(tape, i)) >
                                                        fabs(aj_tape_input_value(tape, largest))))
            largest = i;
    return largest;
}

/* A name that is no input's is left for the run to refuse. */
bool cli_ladder_review(const cli_ladder *ladder, aj_tape *tape, aj_error *error) {
    bool *marks = calloc(aj_tape_inputs(tape) + 1, sizeof *marks);
    if (!marks)
        return aj_fail_memory(error);
    aj_mark_inputs(tape, ladder->axis.ladder.input, marks, NULL);
    size_t input = largest_input(tape, marks);
    free(marks);
    if (input == AJ_NOT_FOUND)
        return true;
    return aj_tape_input_is_date(tape, input)
               ? review_date(ladder, error)
               : review_number(ladder, aj_tape_input_value(tape, input), tape, error);
}
