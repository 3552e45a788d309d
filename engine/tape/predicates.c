/* Comparisons and their joins, as selects. A join is never a min or max of margins: the analysis of
 * jumps must find each comparison as the condition of a select. */
#include "engine/tape/tape.h"

aj_predicate aj_truth(bool holds) {
    return (aj_predicate){.margin = aj_number(holds), .is_flag = true};
}

aj_predicate(aj_greater)(aj_value a, aj_value b) {
    if (!a.tape && !b.tape && !isnan(a.number) && !isnan(b.number))
        return aj_truth(a.number > b.number);
    bool is_against_zero = !b.tape && b.number == 0;
    return (aj_predicate){.margin = is_against_zero ? a : aj_sub(a, b)};
}

aj_predicate(aj_less)(aj_value a, aj_value b) { return aj_greater(b, a); }
aj_predicate(aj_at_least)(aj_value a, aj_value b) { return aj_not(aj_greater(b, a)); }
aj_predicate(aj_at_most)(aj_value a, aj_value b) { return aj_not(aj_greater(a, b)); }

static bool node_has_slope(const aj_tape *tape, const aj_node *node) {
    if (aj_is_leaf(node->op) || node->op == AJ_OP_UNKNOWN)
        return node->op != AJ_OP_CONST;
    const aj_id *operands = aj_operands(&tape->program, node);
    for (size_t k = 0; k < node->count; k++)
        if (aj_has_partial(node->op, k) && tape->has_slope.items[operands[k]])
            return true;
    return false;
}

/* Each node is looked at once per tape, however often this is asked. */
bool aj_has_slope(aj_value value) {
    aj_tape *tape = value.tape;
    if (!tape || value.node >= tape->program.nodes.count)
        return false;
    while (tape->has_slope.count <= value.node) {
        bool has_slope = node_has_slope(tape, &tape->program.nodes.items[tape->has_slope.count]);
        if (!aj_tape_allocated(tape, aj_push(&tape->has_slope, has_slope)))
            return false;
    }
    return tape->has_slope.items[value.node];
}

static void need_no_slope(aj_value value) {
    if (aj_has_slope(value))
        aj_tape_fail(value.tape, "only counts and flags can be tested for equality, and this value "
                                 "has a slope in an input or a draw");
}

aj_predicate(aj_equal)(aj_value a, aj_value b) {
    if (!a.tape && !b.tape && !isnan(a.number) && !isnan(b.number))
        return aj_truth(a.number == b.number);
    need_no_slope(a);
    need_no_slope(b);
    aj_value difference = aj_greater(a, b).margin;
    return aj_at_most(aj_abs(difference), 0);
}

aj_predicate aj_not(aj_predicate p) {
    p.is_negated = !p.is_negated;
    return p;
}

aj_predicate aj_continuous(aj_predicate comparison) {
    comparison.is_continuous = true;
    return comparison;
}

aj_value(aj_where)(aj_predicate p, aj_value a, aj_value b) {
    aj_value above = p.is_negated ? b : a, below = p.is_negated ? a : b;
    return p.is_continuous ? aj_piecewise(p.margin, above, below)
                           : aj_select(p.margin, above, below);
}

aj_value aj_indicator(aj_predicate p) {
    return p.is_flag && !p.is_negated ? p.margin : aj_where(p, 1, 0);
}

aj_value aj_margin(aj_predicate p) {
    return p.is_negated ? aj_where(aj_continuous(p), 1, 0) : p.margin;
}

aj_predicate aj_and(aj_predicate p, aj_predicate q) {
    if (aj_always_holds(p))
        return q;
    if (aj_always_holds(aj_not(p)) || aj_always_holds(q))
        return p;
    /* A negated flag serves as it is: "p and not f" is "not where(p, f, 1)". */
    aj_predicate both = {.is_negated = q.is_flag && q.is_negated,
                         .is_flag = true,
                         .is_continuous = p.is_continuous && q.is_continuous};
    aj_value flag = q.is_flag ? q.margin : aj_indicator(q);
    both.margin = aj_where(p, flag, both.is_negated);
    return both;
}

aj_predicate aj_or(aj_predicate p, aj_predicate q) { return aj_not(aj_and(aj_not(p), aj_not(q))); }
