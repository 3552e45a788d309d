#include "engine/tape/origin.h"

/* The operand from which a node that is not finite got that way, or AJ_NONE if it began there. */
static aj_id cause_of(const aj_program *program, const double *values, aj_id id) {
    const aj_node *node = &program->nodes.items[id];
    const aj_id *operands = aj_operands(program, node);
    if (node->count == 0 || node->op == AJ_OP_UNKNOWN)
        return AJ_NONE;
    if (node->op == AJ_OP_ATTACH)
        return operands[0];
    if (node->op == AJ_OP_DOMAIN)
        return isnan(values[operands[0]]) ? operands[0] : AJ_NONE;
    if (node->op == AJ_OP_PICK || (node->op == AJ_OP_SELECT && !isnan(values[operands[0]])))
        return operands[values[operands[0]] > 0 ? 1 : 2];
    if (node->op == AJ_OP_READ)
        return aj_operands(program,
                           &program->nodes.items[operands[0]])[(size_t)values[operands[1]]];
    aj_id infinite = AJ_NONE;
    for (size_t k = 0; k < node->count; k++) {
        if (isnan(values[operands[k]]))
            return operands[k];
        if (isinf(values[operands[k]]) &&
            (infinite == AJ_NONE || values[operands[k]] == values[id]))
            infinite = operands[k];
    }
    return infinite;
}

const char *aj_spell_not_finite(double value) {
    return isnan(value) ? "NaN" : value > 0 ? "infinity" : "-infinity";
}

aj_id aj_origin_of(const aj_program *program, const double *values, aj_id id) {
    for (aj_id cause; (cause = cause_of(program, values, id)) != AJ_NONE;)
        id = cause;
    return id;
}

void aj_describe_origin(const aj_tape *tape, const double *values, aj_id id, aj_text *text) {
    const aj_program *program = &tape->program;
    const aj_node *node = &program->nodes.items[id];
    aj_site_describe(tape, node->site, text);
    if (node->op == AJ_OP_CONST) {
        aj_text_printf(text, "a constant is %s", aj_spell_not_finite(values[id]));
        return;
    }
    if (node->op == AJ_OP_INPUT) { /* only a solve's can be such */
        aj_text_printf(text, "a value from outside the solve is %s",
                       aj_spell_not_finite(values[id]));
        return;
    }
    if (node->op == AJ_OP_UNKNOWN) {
        aj_text_add(text, "a value from a solve's residuals, which must be computed again from its "
                          "solution, is NaN");
        return;
    }
    if (node->op == AJ_OP_DOMAIN) {
        aj_text_printf(text, "an argument is outside its domain (%s)",
                       tape->strings.items[node->immediate]);
        return;
    }
    aj_text_add(text, node->op == AJ_OP_CALL ? program->natives[node->immediate].name
                                             : aj_primitives[node->op].name);
    for (size_t k = 0; k < node->count; k++)
        aj_text_printf(text, "%s%g", k ? ", " : "(", values[aj_operands(program, node)[k]]);
    aj_text_printf(text, ") gave %s", aj_spell_not_finite(values[id]));
}
