#include "risk/jumps/survey.h"

#include "codegen/builder.h"
#include "engine/tape/conditions.h"

enum { ON_BOTH = AJ_ON_DRAW | AJ_ON_INPUT };

/* By node of the tape. */
typedef struct dependences {
    aj_marks *by_slope, *by_arithmetic; /* on draws and wanted inputs */
    aj_marks *reaches_output, *has_adjoint;
} dependences;

static void find_dependences(const aj_program *program, const bool *wanted, dependences *d) {
    aj_mark_leaves(program, wanted, d->by_slope);
    aj_spread_forwards(program, AJ_BY_SLOPE, d->by_slope);
    aj_mark_leaves(program, wanted, d->by_arithmetic);
    aj_spread_forwards(program, AJ_BY_ARITHMETIC, d->by_arithmetic);
    for (size_t r = 0; r < program->results.count; r++)
        d->reaches_output[program->results.items[r]] = d->has_adjoint[program->results.items[r]] =
            1;
    aj_spread_backwards(program, AJ_BY_SLOPE_OR_CONDITION, d->reaches_output);
    aj_spread_backwards(program, AJ_BY_SLOPE, d->has_adjoint);
}

/* A jump inside an op that has a rule is left to that rule, which may well make up for it. */
static unsigned marks_of(const aj_program *program, const dependences *d, aj_id jump) {
    aj_marks slopes = d->by_slope[aj_jump_condition(program, jump)];
    if (program->nodes.items[jump].op != AJ_OP_SELECT || !d->reaches_output[jump] ||
        !(slopes & AJ_ON_DRAW))
        return 0;
    return slopes & AJ_ON_INPUT ? AJ_HARD | AJ_SHIFTS | AJ_AFTER_JUMP : AJ_HARD;
}

/* A condition on counts and flags has no boundary of its own: it changes only when they jump. */
static bool sort_jumps(aj_survey *survey, const aj_ids *jumps, const dependences *d) {
    const aj_program *program = &survey->tape->program;
    for (size_t j = 0; j < jumps->count; j++) {
        aj_id jump = jumps->items[j];
        bool has_boundary = d->by_arithmetic[aj_jump_condition(program, jump)] == ON_BOTH;
        bool is_accounted = marks_of(program, d, jump) & AJ_SHIFTS;
        if (is_accounted ? !aj_push(&survey->accounted, jump)
                         : has_boundary && !aj_push(&survey->missed, jump))
            return false;
    }
    return true;
}

static void spread_marks(aj_survey *survey) {
    const aj_program *program = &survey->program;
    for (size_t i = 0; i < program->nodes.count; i++) {
        const aj_node *node = &program->nodes.items[i];
        survey->marks[i] |= aj_is_draw(node->op) ? AJ_ON_PATH : 0;
        for (size_t k = 0; k < node->count; k++) {
            bool passes_jump = aj_depends(node, k, AJ_BY_SLOPE_OR_CONDITION);
            unsigned inherited = passes_jump ? AJ_ON_PATH | AJ_AFTER_JUMP : AJ_ON_PATH;
            survey->marks[i] |= survey->marks[aj_operands(program, node)[k]] & inherited;
        }
    }
}

/* `names` is room for each node's number in the new program. */
static bool share_nodes(aj_survey *survey, const aj_ids *jumps, const dependences *d,
                        aj_id *names) {
    const aj_program *from = &survey->tape->program;
    aj_builder builder = {.program = &survey->program};
    for (aj_id i = 0; i < from->nodes.count; i++)
        names[i] = aj_build_like(&builder, from, i, names);
    for (size_t r = 0; r < from->results.count; r++)
        aj_build_result(&builder, names[from->results.items[r]]);
    survey->marks = calloc(survey->program.nodes.count + 1, 1);
    if (!aj_builder_close(&builder) || !survey->marks)
        return false;
    for (size_t j = 0; j < jumps->count; j++) {
        aj_id shared = names[jumps->items[j]];
        if (survey->program.nodes.items[shared].op == AJ_OP_SELECT)
            survey->marks[shared] |= marks_of(from, d, jumps->items[j]);
    }
    for (aj_id i = 0; i < from->nodes.count; i++)
        if (d->has_adjoint[i] && d->by_slope[i] & AJ_ON_INPUT)
            survey->marks[names[i]] |= AJ_ACTIVE;
    spread_marks(survey);
    return true;
}

/* `marks` is room for one to a node. */
static bool list_inputs(aj_survey *survey, const bool *wanted, aj_marks *marks) {
    const aj_program *program = &survey->tape->program;
    memset(marks, 0, program->nodes.count * sizeof *marks);
    for (size_t j = 0; j < survey->accounted.count; j++)
        marks[aj_jump_condition(program, survey->accounted.items[j])] = 1;
    aj_spread_backwards(program, AJ_BY_SLOPE, marks);
    for (size_t i = 0; i < program->nodes.count; i++) {
        const aj_node *node = &program->nodes.items[i];
        bool moves_boundary = node->op == AJ_OP_INPUT && marks[i] && wanted[node->immediate];
        if (moves_boundary && !aj_push(&survey->inputs, node->immediate))
            return false;
    }
    return true;
}

static bool survey_jumps(aj_survey *survey, const aj_ids *jumps, const bool *wanted) {
    const aj_program *program = &survey->tape->program;
    aj_arena scratch = {0};
    dependences d = {aj_arena_array(&scratch, program->nodes.count, aj_marks),
                     aj_arena_array(&scratch, program->nodes.count, aj_marks),
                     aj_arena_array(&scratch, program->nodes.count, aj_marks),
                     aj_arena_array(&scratch, program->nodes.count, aj_marks)};
    aj_id *names = aj_arena_array(&scratch, program->nodes.count, aj_id);
    bool ok = !scratch.failed;
    if (ok)
        find_dependences(program, wanted, &d);
    ok = ok && sort_jumps(survey, jumps, &d);
    if (ok && survey->accounted.count)
        ok = share_nodes(survey, jumps, &d, names) && list_inputs(survey, wanted, d.by_arithmetic);
    aj_arena_free(&scratch);
    return ok;
}

bool aj_survey_make(const aj_tape *tape, const bool *wanted, aj_survey *survey) {
    *survey = (aj_survey){.tape = tape, .program.natives = tape->program.natives};
    if (!memchr(wanted, true, tape->inputs.count))
        return true;
    aj_ids jumps = {0};
    bool ok = aj_list_jumps(&tape->program, &jumps) &&
              (!jumps.count || survey_jumps(survey, &jumps, wanted));
    free(jumps.items);
    return ok;
}

void aj_survey_free(aj_survey *survey) {
    aj_program_free(&survey->program);
    free(survey->marks);
    free(survey->accounted.items);
    free(survey->missed.items);
    free(survey->inputs.items);
}
