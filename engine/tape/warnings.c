/* Jumps are grouped by source line, a mark for each, so one sweep forwards finds every line's
 * outputs and one sweep backwards its inputs. */
#include "engine/tape/warnings.h"

#include "engine/tape/conditions.h"

enum { MOST_LINES = 64, NAMES_SHOWN = 6 }; /* the last mark stands for any further lines too */

typedef struct search {
    const aj_tape *tape;
    aj_ids jumps;
    const char *why;
    aj_marks *by_jump, *by_node, *by_input, *by_output;
    aj_id sites[MOST_LINES];
    size_t lines;
} search;

static aj_marks line_of(search *s, aj_id site) {
    size_t line = 0;
    while (line < s->lines && line < MOST_LINES - 1 &&
           !aj_same_place(s->tape, s->sites[line], site))
        line++;
    if (line == s->lines)
        s->sites[s->lines++] = site;
    return (aj_marks)1 << line;
}

static void find_lines(search *s) {
    for (size_t j = 0; j < s->jumps.count; j++)
        s->by_jump[j] = line_of(s, s->tape->program.nodes.items[s->jumps.items[j]].site);
}

static void find_outputs(search *s) {
    const aj_program *program = &s->tape->program;
    for (size_t j = 0; j < s->jumps.count; j++)
        s->by_node[s->jumps.items[j]] = s->by_jump[j];
    aj_spread_forwards(program, AJ_BY_VALUE, s->by_node);
    for (size_t r = 0; r < program->results.count; r++)
        s->by_output[r] = s->by_node[program->results.items[r]];
}

static void find_inputs(search *s, const bool *wanted) {
    const aj_program *program = &s->tape->program;
    memset(s->by_node, 0, program->nodes.count * sizeof *s->by_node);
    for (size_t j = 0; j < s->jumps.count; j++)
        s->by_node[aj_jump_condition(program, s->jumps.items[j])] |= s->by_jump[j];
    aj_spread_backwards(program, AJ_BY_VALUE, s->by_node);
    for (size_t i = 0; i < program->nodes.count; i++) {
        const aj_node *node = &program->nodes.items[i];
        if (node->op == AJ_OP_INPUT && wanted[node->immediate])
            s->by_input[node->immediate] = s->by_node[i];
    }
}

void aj_list_names(const aj_names *names, const size_t *numbers, size_t count, aj_text *message) {
    for (size_t i = 0; numbers && i < aj_smaller(count, NAMES_SHOWN); i++)
        aj_text_printf(message, "%s%s", i ? ", " : "", names->items[numbers[i]]);
    if (count > NAMES_SHOWN)
        aj_text_printf(message, " and %zu more", count - NAMES_SHOWN);
}

static void name_greeks(const aj_tape *tape, const aj_warning *warning, aj_text *message) {
    aj_list_names(&tape->outputs, warning->outputs, warning->output_count, message);
    aj_text_add(message, warning->input_count ? " by " : "");
    aj_list_names(&tape->inputs, warning->inputs, warning->input_count, message);
}

/* The numbers of the sets that hold `line`. */
static const size_t *gather(const aj_marks *sets, size_t set_count, size_t line, size_t *count,
                            aj_arena *arena) {
    size_t total = 0;
    for (size_t i = 0; i < set_count; i++)
        total += sets[i] >> line & 1;
    size_t *numbers = aj_arena_array(arena, total, size_t);
    for (size_t i = 0; numbers && i < set_count; i++)
        if (sets[i] >> line & 1)
            numbers[(*count)++] = i;
    return numbers;
}

/* Takes the message. */
static bool add(const aj_tape *tape, aj_id site, aj_warning warning, aj_text *message,
                aj_warnings *warnings) {
    const aj_site *place = aj_site_located(tape, site);
    warning.file = place->file == AJ_NONE ? NULL : tape->strings.items[place->file];
    warning.line = place->line;
    warning.message = aj_arena_string(&warnings->arena, message->data ? message->data : "");
    bool ok = !message->failed && !warnings->arena.failed && aj_push(&warnings->list, warning);
    aj_text_free(message);
    return ok;
}

static bool add_jump(const search *s, size_t line, aj_warnings *warnings) {
    aj_warning warning = {.kind = "jump"};
    aj_text message = {0};
    aj_site_describe(s->tape, s->sites[line], &message);
    aj_text_printf(&message, "the payoff jumps here%s, and pathwise Greeks miss a jump: those of ",
                   line == MOST_LINES - 1 ? " and perhaps further on" : "");
    warning.outputs =
        gather(s->by_output, s->tape->outputs.count, line, &warning.output_count, &warnings->arena);
    warning.inputs =
        gather(s->by_input, s->tape->inputs.count, line, &warning.input_count, &warnings->arena);
    name_greeks(s->tape, &warning, &message);
    aj_text_printf(&message, " may be wrong. %s", s->why);
    return add(s->tape, s->sites[line], warning, &message, warnings);
}

bool aj_warn_of_jumps(aj_warnings *warnings, const aj_tape *tape, const aj_ids *jumps,
                      const bool *wanted, const char *why) {
    if (!jumps->count)
        return true;
    aj_arena scratch = {0};
    search s = {.tape = tape,
                .jumps = *jumps,
                .why = why,
                .by_jump = aj_arena_array(&scratch, jumps->count, aj_marks),
                .by_node = aj_arena_array(&scratch, tape->program.nodes.count, aj_marks),
                .by_input = aj_arena_array(&scratch, tape->inputs.count, aj_marks),
                .by_output = aj_arena_array(&scratch, tape->outputs.count, aj_marks)};
    bool ok = !scratch.failed;
    if (ok) {
        find_lines(&s);
        find_outputs(&s);
        find_inputs(&s, wanted);
    }
    for (size_t line = 0; ok && line < s.lines; line++)
        ok = add_jump(&s, line, warnings);
    aj_arena_free(&scratch);
    return ok;
}

bool aj_warn_of_notes(aj_warnings *warnings, const aj_tape *tape) {
    for (size_t i = 0; i < tape->notes.count; i++) {
        aj_note note = tape->notes.items[i];
        aj_text message = {0};
        aj_site_describe(tape, note.site, &message);
        aj_text_add(&message, tape->strings.items[note.message]);
        if (!add(tape, note.site, (aj_warning){.kind = tape->strings.items[note.kind]}, &message,
                 warnings))
            return false;
    }
    return true;
}

void aj_concern_add(aj_concern *concern, size_t output, size_t input) {
    concern->failed |= output != AJ_NOT_FOUND && !aj_push(&concern->outputs, (aj_id)output);
    concern->failed |= input != AJ_NOT_FOUND && !aj_push(&concern->inputs, (aj_id)input);
}

static const size_t *in_order_once_each(aj_ids *ids, size_t *count, aj_arena *arena) {
    size_t *numbers = aj_arena_array(arena, ids->count, size_t);
    if (ids->count)
        qsort(ids->items, ids->count, sizeof *ids->items, aj_id_order);
    for (size_t i = 0; numbers && i < ids->count; i++)
        if (i == 0 || ids->items[i] != ids->items[i - 1])
            numbers[(*count)++] = ids->items[i];
    return numbers;
}

static bool add_concern(aj_warnings *warnings, const aj_tape *tape, aj_concern *concern,
                        const char *rest) {
    aj_warning warning = {.kind = concern->kind};
    warning.inputs = in_order_once_each(&concern->inputs, &warning.input_count, &warnings->arena);
    warning.outputs =
        in_order_once_each(&concern->outputs, &warning.output_count, &warnings->arena);
    aj_text message = {0};
    aj_site_describe(tape, concern->site, &message);
    aj_text_printf(&message, "the %s of ", concern->figures);
    name_greeks(tape, &warning, &message);
    aj_text_printf(&message, " %s", rest);
    return add(tape, concern->site, warning, &message, warnings);
}

bool aj_warn_of(aj_warnings *warnings, const aj_tape *tape, aj_concern *concern, const char *rest) {
    bool ok =
        !concern->failed && (!concern->outputs.count || add_concern(warnings, tape, concern, rest));
    free(concern->outputs.items);
    free(concern->inputs.items);
    return ok;
}

void aj_warnings_free(aj_warnings *warnings) {
    free(warnings->list.items);
    aj_arena_free(&warnings->arena);
    *warnings = (aj_warnings){0};
}
