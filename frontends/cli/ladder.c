#include "frontends/cli/ladder.h"

#include "base/level.h"
#include "base/text.h"
#include "frontends/market/number.h"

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
    return parse_real(ladder->from, &rungs->from) && parse_real(ladder->to, &rungs->to);
}

/* ---- Against the tape ---- */

static bool is_signed(const char *text) { return *text == '+' || *text == '-'; }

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
    aj_tape_locate(tape, NULL, 0);
    if (message.failed)
        aj_tape_fail_memory(tape);
    else
        aj_tape_warn(tape, "level", message.data);
    aj_text_free(&message);
    return aj_tape_ok(tape, error);
}

bool cli_ladder_review(const cli_ladder *ladder, aj_tape *tape, aj_error *error) {
    const char *name = ladder->axis.ladder.input;
    size_t input = aj_tape_find_input(tape, name);
    if (ladder->axis.move != AJ_MOVE_TO || input == AJ_NOT_FOUND)
        return true;
    bool is_date = aj_tape_input_is_date(tape, input);
    if (is_date && !ladder->has_dates)
        return aj_fail(
            error, AJ_INVALID,
            "'%s' is a date, so its ladder runs between dates, or adds days as %s+= does", name,
            name);
    if (!is_date && ladder->has_dates)
        return aj_fail(error, AJ_INVALID, "'%s' is a number, but its ladder has dates", name);
    return is_date || doubt_levels(ladder, aj_tape_input_value(tape, input), tape, error);
}
