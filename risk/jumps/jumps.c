#include "risk/jumps/jumps.h"

#include "risk/jumps/arc.h"
#include "risk/jumps/cost.h"

enum { MOST_NODES = AJ_MAX_NODES / 2 }; /* of the second tape */

static const char LEFT_OUT[] = "They were asked for without the term that a jump adds";
static const char CANNOT_FOLLOW[] =
    "A jump is accounted for only as a select on a condition that has a slope, outside any op with "
    "a rule. Write it so, smooth it with step(), or use piecewise() if the two branches meet";
static const char TOO_LARGE[] =
    "Accounting for them all would take a tape past the limit of 16 million nodes. Price fewer "
    "trades at once, or smooth them with step()";

typedef struct pass {
    aj_survey survey;
    aj_terms terms;
    aj_groups groups;
    aj_slice slice;
    aj_arcs arcs;
    double path_cost; /* of the groups, each priced on its own */
} pass;

static size_t group_count(const pass *p) { return p->groups.starts.count - 1; }

/* Counts beforehand, and stops as soon as the count is past the limit. */
static bool measure(pass *p, bool *fits) {
    enum { PER_CONDITION = 12, PER_PART = 24, PER_DRAW = 3, PER_UNIFORM = 80, PER_ARC = 60 };
    const aj_slice *s = &p->slice;
    size_t nodes = 0;
    for (size_t g = 0; g < group_count(p) && nodes <= MOST_NODES; g++) {
        if (!aj_slice_cut(&p->slice, &p->groups, g))
            return false;
        size_t each = s->moving.count + PER_CONDITION * s->conditions.count +
                      PER_PART * s->part_count + PER_ARC;
        for (size_t d = 0; d < s->draws.count; d++)
            each += p->survey.program.nodes.items[s->draws.items[d]].op == AJ_OP_UNIFORM
                        ? PER_UNIFORM
                        : PER_DRAW;
        nodes += s->fixed.count + each * aj_arc_evaluations(s);
        p->path_cost += aj_cost_with_greeks(&p->survey, &s->cone.nodes);
    }
    *fits = nodes <= MOST_NODES && nodes + p->survey.program.nodes.count <= AJ_MAX_NODES;
    return true;
}

/* The inputs and all that has no draw in it, which the groups then share. */
static void record_host(pass *p) {
    const aj_tape *first = p->survey.tape;
    const aj_program *program = &p->survey.program;
    aj_tape *tape = p->arcs.tape;
    for (size_t i = 0; i < first->inputs.count; i++)
        aj_input(tape, first->inputs.items[i], first->input_values.items[i]);
    aj_tape_allocated(tape, aj_assign(&tape->dates, &first->dates));
    for (size_t d = 0; d < tape->dates.count; d++)
        tape->dates.items[d].node = tape->dates.items[d].input;
    for (aj_id id = 0; id < program->nodes.count; id++) {
        const aj_node *node = &program->nodes.items[id];
        if (node->op == AJ_OP_INPUT)
            p->arcs.names[id] = node->immediate; /* they are the tape's first nodes */
        else if (!aj_is_marked(&p->survey, id, AJ_ON_PATH) && node->op != AJ_OP_REQUIRE)
            aj_arc_copy(&p->arcs, id);
    }
}

static void record_groups(pass *p, aj_value *sums) {
    aj_tape *tape = p->arcs.tape;
    for (size_t g = 0; g < group_count(p) && aj_tape_recording(tape); g++) {
        if (!aj_tape_allocated(tape, aj_slice_cut(&p->slice, &p->groups, g)))
            return;
        aj_arc_begin(&p->arcs);
        aj_bracket bracket = aj_narrow_arc(&p->arcs);
        aj_add_crossing(&p->arcs, &bracket, sums);
    }
}

static void record_outputs(const pass *p, const aj_value *sums, aj_jumps *jumps) {
    const aj_names *names = &p->survey.tape->outputs;
    for (aj_id o = 0; o < names->count; o++)
        if (sums[o].tape && aj_tape_allocated(jumps->tape, aj_push(&jumps->outputs, o)))
            aj_output(jumps->tape, names->items[o], sums[o]);
}

static bool record(pass *p, aj_jumps *jumps) {
    const aj_tape *first = p->survey.tape;
    size_t nodes = p->survey.program.nodes.count;
    aj_arena arena = {0};
    jumps->tape = aj_tape_new(NULL);
    p->arcs = (aj_arcs){.tape = jumps->tape,
                        .slice = &p->slice,
                        .names = aj_arena_array(&arena, nodes, aj_id),
                        .flags = aj_arena_array(&arena, nodes, aj_value),
                        .draws = aj_arena_alloc(&arena, first->draws.count, sizeof *p->arcs.draws)};
    aj_value *sums = aj_arena_array(&arena, first->outputs.count, aj_value);
    bool ok = jumps->tape && !arena.failed;
    if (ok) {
        memset(p->arcs.draws, 0xFF, first->draws.count * sizeof *p->arcs.draws); /* AJ_NONE */
        jumps->tape->scope.flags = AJ_IN_RULE; /* its own selects are no jumps to account for */
        jumps->tape->never_shares = true;      /* a gradient must find its nodes in one stretch */
        record_host(p);
        record_groups(p, sums);
        record_outputs(p, sums, jumps);
    }
    free(p->arcs.uniforms.items);
    aj_arena_free(&p->arcs.scratch);
    aj_arena_free(&arena);
    return ok && jumps->tape->error.status != AJ_NO_MEMORY;
}

static bool miss_all(const aj_survey *survey, const char *why, aj_jumps *jumps) {
    aj_tape_free(jumps->tape);
    jumps->tape = NULL;
    jumps->outputs.count = 0;
    jumps->why = why;
    for (size_t j = 0; j < survey->accounted.count; j++)
        if (!aj_push(&jumps->missed, survey->accounted.items[j]))
            return false;
    if (jumps->missed.count)
        qsort(jumps->missed.items, jumps->missed.count, sizeof *jumps->missed.items, aj_id_order);
    return true;
}

static bool account(pass *p, aj_jumps *jumps) {
    bool fits = false;
    p->slice = (aj_slice){.survey = &p->survey, .terms = &p->terms};
    if (!aj_split_outputs(&p->survey, &p->terms) ||
        !aj_group_parts(&p->survey, &p->terms, &p->groups) || !measure(p, &fits) ||
        (fits && !record(p, jumps)))
        return false;
    if (!fits || !aj_tape_recording(jumps->tape))
        return miss_all(&p->survey, TOO_LARGE, jumps);
    if (!jumps->outputs.count) /* each select folded away */
        return miss_all(&(aj_survey){0}, jumps->why, jumps);
    return aj_assign(&jumps->inputs, &p->survey.inputs) &&
           aj_arcs_per_path(&jumps->tape->program, p->path_cost, &jumps->arcs_per_path);
}

bool aj_jumps_find(const aj_tape *tape, const bool *wanted, bool accounts, aj_jumps *jumps) {
    *jumps = (aj_jumps){.why = CANNOT_FOLLOW};
    pass p = {0};
    bool ok =
        aj_survey_make(tape, wanted, &p.survey) && aj_assign(&jumps->missed, &p.survey.missed);
    if (ok && p.survey.accounted.count)
        ok = accounts ? account(&p, jumps) : miss_all(&p.survey, LEFT_OUT, jumps);
    aj_slice_free(&p.slice);
    aj_groups_free(&p.groups);
    aj_terms_free(&p.terms);
    aj_survey_free(&p.survey);
    return ok;
}

void aj_jumps_free(aj_jumps *jumps) {
    aj_tape_free(jumps->tape);
    free(jumps->outputs.items);
    free(jumps->inputs.items);
    free(jumps->missed.items);
    *jumps = (aj_jumps){0};
}
