/* The primitives whose value comes from many paths. No kernel runs them: risk/stages/ makes each an
 * input, and finds its value before the paths that read it.
 *
 *     mean(x), quantile(x, p)     over the run's paths
 *     least(x)                    over the training paths
 *     fit(included, y, basis...)  least squares, over the training paths where `included > 0`. Its
 *                                 value is how many those are.
 *     rule(included, y, basis...) the same, for a choice that is best to first order
 *     coefficient(fit)            one for each function, directly after the fit or rule
 *
 * A least and a rule are frozen: Greeks and errors take them as given. The others are live. */
#ifndef AJ_ENGINE_TAPE_ACROSS_H
#define AJ_ENGINE_TAPE_ACROSS_H

#include "engine/tape/conditions.h"

enum aj_fit_operand { AJ_FIT_INCLUDED, AJ_FIT_TARGET, AJ_FIT_BASIS };

static inline bool aj_is_fit(aj_opcode op) { return op == AJ_OP_FIT || op == AJ_OP_RULE; }
static inline size_t aj_basis_size(const aj_node *fit) { return fit->count - (size_t)AJ_FIT_BASIS; }

/* What is wrong with a node that is about to be appended, or NULL. */
const char *aj_across_fault(const aj_program *program, aj_node node, const aj_id *operands);
/* Whether the next node must be a coefficient. */
bool aj_is_amid_fit(const aj_program *program);

/* Gives the mark 1 to each node whose value reads one of these primitives. */
void aj_mark_across(const aj_program *program, aj_marks *marks);

#endif
