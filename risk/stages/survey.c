/* What the tape alone says of its values across paths. */
#include "risk/stages/plan.h"

static bool list_values(aj_stages *s) {
    const aj_program *program = &s->tape->program;
    for (aj_id i = 0; i < program->nodes.count; i++) {
        const aj_node *node = &program->nodes.items[i];
        if (aj_has_trait(node->op, AJ_ACROSS) && !aj_push(&s->nodes, i))
            return false;
        if (aj_is_fit(node->op))
            s->largest_basis = aj_larger(s->largest_basis, aj_basis_size(node));
    }
    return true;
}

static aj_marks noise_of(const aj_stages *s, size_t value) {
    if (aj_value_is_live(s, value))
        return AJ_FROM_LIVE_VALUE;
    return aj_value_node(s, value)->op == AJ_OP_LEAST ? AJ_FROM_EXERCISE : 0;
}

static bool find_noises(aj_stages *s, const aj_kernel *whole, aj_arena *scratch) {
    const aj_program *program = &s->tape->program;
    aj_marks *marks = aj_arena_array(scratch, program->nodes.count, aj_marks);
    s->noises = aj_arena_array(&s->arena, program->results.count, uint8_t);
    if (!marks || !s->noises)
        return false;
    for (size_t k = 0; k < s->nodes.count; k++)
        marks[s->nodes.items[k]] = noise_of(s, k);
    aj_spread_forwards(program, AJ_BY_ANY_OPERAND, marks);
    for (size_t o = 0; o < program->results.count; o++) {
        bool has_greeks = whole->info.greek_count && whole->has_greeks[o];
        s->noises[o] = marks[program->results.items[o]] & (has_greeks ? ~0U : AJ_FROM_LIVE_VALUE);
        s->noise |= s->noises[o];
    }
    return true;
}

static bool find_readers(aj_stages *s, aj_arena *scratch) {
    const aj_program *program = &s->plain->program;
    aj_marks *marks = aj_arena_array(scratch, program->nodes.count, aj_marks);
    s->is_read_by_paths = aj_arena_array(&s->arena, s->nodes.count, bool);
    if (!marks || !s->is_read_by_paths)
        return false;
    for (size_t i = 0; i < program->nodes.count; i++)
        marks[i] = program->nodes.items[i].flags & AJ_RANDOM;
    aj_spread_backwards(program, AJ_BY_VALUE, marks);
    for (size_t k = 0; k < s->nodes.count; k++)
        s->is_read_by_paths[k] = marks[s->nodes.items[k]];
    return true;
}

/* Of the leasts that a node reads, or 0 for none. */
typedef struct leasts {
    aj_id first, last;
} leasts;

static leasts leasts_of_operands(const aj_program *program, const aj_node *node,
                                 const leasts *read) {
    leasts all = {0};
    for (size_t k = 0; k < node->count; k++) {
        leasts more = read[aj_operands(program, node)[k]];
        if (more.first && (!all.first || more.first < all.first))
            all.first = more.first;
        all.last = (aj_id)aj_larger(all.last, more.last);
    }
    return all;
}

/* An exercise starts with its least, and gives what a path is paid later. So a rule looks ahead if
 * its condition reads an earlier exercise's least as well as its own. */
static bool find_foresight(aj_stages *s, aj_arena *scratch) {
    const aj_program *plain = &s->plain->program, *staged = &s->tape->program;
    leasts *read = aj_arena_array(scratch, plain->nodes.count, leasts);
    s->looks_ahead = aj_arena_array(&s->arena, s->nodes.count, bool);
    if (!read || !s->looks_ahead)
        return false;
    for (aj_id i = 0, own = 0; i < plain->nodes.count; i++) {
        const aj_node *node = &staged->nodes.items[i];
        read[i] = leasts_of_operands(plain, &plain->nodes.items[i], read);
        if (node->op == AJ_OP_LEAST) {
            own = i;
            read[i] = (leasts){own, own};
        } else if (node->op == AJ_OP_RULE) {
            leasts included = read[aj_operands(staged, node)[AJ_FIT_INCLUDED]];
            s->looks_ahead[aj_value_of_node(s, i)] = included.last == own && included.first < own;
        }
    }
    return true;
}

bool aj_stages_survey(aj_stages *s, const aj_kernel *whole, aj_arena *scratch) {
    return list_values(s) && find_noises(s, whole, scratch) && find_readers(s, scratch) &&
           find_foresight(s, scratch);
}
