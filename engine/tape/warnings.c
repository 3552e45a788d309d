/* A select jumps if its condition depends on a draw and on a wanted input. Such selects are grouped
 * by source line, a bit for each, so one sweep forwards finds every line's outputs and one sweep
 * backwards its inputs. Dependence here is by value: `stop` does not cut it. */
#include "engine/tape/warnings.h"

enum { MOST_LINES = 64, NAMES_SHOWN = 6 }; /* the last bit stands for any further lines too */

typedef uint64_t line_set;

typedef struct search {
    const aj_tape *tape;
    const bool *wanted;
    bool *live, *moves; /* reaches an output; depends on a wanted input */
    line_set *after, *before;
    line_set *by_input, *by_output;
    aj_id sites[MOST_LINES];
    size_t lines;
} search;

static size_t value_operands(const aj_node *node) {
    return node->op == AJ_OP_ATTACH ? 1 : node->count;
}

/* The operand at whose zero the node may jump, or AJ_NONE. x / abs(x) is a select in disguise. */
static aj_id condition_of(const aj_program *program, const aj_node *node) {
    if (node->flags & (AJ_CONTINUOUS | AJ_IN_RULE) || node->count < 2)
        return AJ_NONE;
    const aj_id *operands = aj_operands(program, node);
    if (node->op == AJ_OP_SELECT && operands[1] != operands[2])
        return operands[0];
    bool is_sign = node->op == AJ_OP_DIV && !(node->flags & AJ_SMOOTH) &&
                   aj_is_magnitude(program, &program->nodes.items[operands[1]]);
    return is_sign ? operands[1] : AJ_NONE;
}

static bool may_jump(const aj_program *program, const aj_node *node) {
    aj_id condition = condition_of(program, node);
    uint8_t flags = condition == AJ_NONE ? 0 : program->nodes.items[condition].flags;
    return flags & AJ_RANDOM && flags & AJ_PARAMETRIC;
}

static bool same_place(const aj_tape *tape, aj_id a, aj_id b) {
    while (a != b && a != AJ_NONE && b != AJ_NONE) {
        const aj_site *x = &tape->sites.items[a], *y = &tape->sites.items[b];
        if (x->file != y->file || x->line != y->line || x->op != y->op)
            return false;
        a = x->caller;
        b = y->caller;
    }
    return a == b;
}

static line_set line_of(search *s, aj_id site) {
    size_t line = 0;
    while (line < s->lines && line < MOST_LINES - 1 && !same_place(s->tape, s->sites[line], site))
        line++;
    if (line == s->lines)
        s->sites[s->lines++] = site;
    return (line_set)1 << line;
}

static void mark_live(search *s) {
    const aj_program *program = &s->tape->program;
    for (size_t r = 0; r < program->results.count; r++)
        s->live[program->results.items[r]] = true;
    for (size_t i = program->nodes.count; i--;)
        for (size_t k = 0; s->live[i] && k < value_operands(&program->nodes.items[i]); k++)
            s->live[program->operands.items[program->nodes.items[i].first + k]] = true;
}

static void sweep_forwards(search *s) {
    const aj_program *program = &s->tape->program;
    for (size_t i = 0; i < program->nodes.count; i++) {
        const aj_node *node = &program->nodes.items[i];
        const aj_id *operands = program->operands.items + node->first;
        s->moves[i] = node->op == AJ_OP_INPUT && s->wanted[node->immediate];
        for (size_t k = 0; k < value_operands(node); k++) {
            s->moves[i] |= s->moves[operands[k]];
            s->after[i] |= s->after[operands[k]];
        }
        if (s->live[i] && may_jump(program, node) && s->moves[condition_of(program, node)]) {
            line_set line = line_of(s, node->site);
            s->after[i] |= line;
            s->before[condition_of(program, node)] |= line;
        }
    }
    for (size_t r = 0; r < program->results.count; r++)
        s->by_output[r] = s->after[program->results.items[r]];
}

static void sweep_backwards(search *s) {
    const aj_program *program = &s->tape->program;
    for (size_t i = program->nodes.count; i--;) {
        const aj_node *node = &program->nodes.items[i];
        if (node->op == AJ_OP_INPUT && s->moves[i])
            s->by_input[node->immediate] = s->before[i];
        for (size_t k = 0; k < value_operands(node); k++)
            s->before[program->operands.items[node->first + k]] |= s->before[i];
    }
}

/* The numbers of the names whose set holds `line`. The first few also go into the message. */
static const size_t *gather(const aj_names *names, const line_set *sets, size_t line, size_t *count,
                            aj_text *message, aj_arena *arena) {
    size_t total = 0;
    for (size_t i = 0; i < names->count; i++)
        total += sets[i] >> line & 1;
    size_t *numbers = aj_arena_array(arena, total, size_t);
    for (size_t i = 0; numbers && i < names->count; i++) {
        if (!(sets[i] >> line & 1))
            continue;
        if (*count < NAMES_SHOWN)
            aj_text_printf(message, "%s%s", *count ? ", " : "", names->items[i]);
        numbers[(*count)++] = i;
    }
    if (total > NAMES_SHOWN)
        aj_text_printf(message, " and %zu more", total - NAMES_SHOWN);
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
    warning.outputs = gather(&s->tape->outputs, s->by_output, line, &warning.output_count, &message,
                             &warnings->arena);
    aj_text_add(&message, " by ");
    warning.inputs = gather(&s->tape->inputs, s->by_input, line, &warning.input_count, &message,
                            &warnings->arena);
    aj_text_add(&message, " may be wrong. Smooth it with step(), or use piecewise() if the two "
                          "branches meet");
    return add(s->tape, s->sites[line], warning, &message, warnings);
}

static bool find_jumps(const aj_tape *tape, const bool *wanted, aj_warnings *warnings) {
    size_t count = tape->program.nodes.count;
    aj_arena scratch = {0};
    search s = {.tape = tape,
                .wanted = wanted,
                .live = aj_arena_array(&scratch, count, bool),
                .moves = aj_arena_array(&scratch, count, bool),
                .after = aj_arena_array(&scratch, count, line_set),
                .before = aj_arena_array(&scratch, count, line_set),
                .by_input = aj_arena_array(&scratch, tape->inputs.count, line_set),
                .by_output = aj_arena_array(&scratch, tape->outputs.count, line_set)};
    bool ok = !scratch.failed;
    if (ok) {
        mark_live(&s);
        sweep_forwards(&s);
        sweep_backwards(&s);
    }
    for (size_t line = 0; ok && line < s.lines; line++)
        ok = add_jump(&s, line, warnings);
    aj_arena_free(&scratch);
    return ok;
}

bool aj_warnings_find(const aj_tape *tape, const bool *wanted, aj_warnings *warnings) {
    for (size_t i = 0; i < tape->notes.count; i++) {
        aj_note note = tape->notes.items[i];
        aj_text message = {0};
        aj_site_describe(tape, note.site, &message);
        aj_text_add(&message, tape->strings.items[note.message]);
        if (!add(tape, note.site, (aj_warning){.kind = tape->strings.items[note.kind]}, &message,
                 warnings))
            return false;
    }
    for (size_t i = 0; i < tape->program.nodes.count; i++)
        if (may_jump(&tape->program, &tape->program.nodes.items[i]))
            return find_jumps(tape, wanted, warnings);
    return true;
}

void aj_warnings_free(aj_warnings *warnings) {
    free(warnings->list.items);
    aj_arena_free(&warnings->arena);
    *warnings = (aj_warnings){0};
}
