/* The functions of the language that are not ops. */
#include "frontends/script/machine/machine.h"

static const builtin builtins[] = {
    {"normal", 0, 0, IS_PRIMITIVE | DRAWS, .opcode = I_NORMAL},
    {"uniform", 0, 0, IS_PRIMITIVE | DRAWS, .opcode = I_UNIFORM},
    {"exp", 1, 1, IS_PRIMITIVE, .opcode = I_EXP},
    {"log", 1, 1, IS_PRIMITIVE, .opcode = I_LOG},
    {"sqrt", 1, 1, IS_PRIMITIVE, .opcode = I_SQRT},
    {"abs", 1, 1, IS_PRIMITIVE, .opcode = I_ABS},
    {"max", 1, 2, IS_PRIMITIVE, .opcode = I_MAX},
    {"min", 1, 2, IS_PRIMITIVE, .opcode = I_MIN},
    {"where", 3, 3, IS_PRIMITIVE, .opcode = I_WHERE},
    {"piecewise", 3, 3, IS_PRIMITIVE, .opcode = I_PIECEWISE},
    {"floor", 1, 1, IS_ELEMENTWISE, .opcode = I_BUILTIN, aj_machine_floor},

    {"fill", 2, 2, 0, .opcode = I_BUILTIN, aj_machine_fill},
    {"normals", 1, 1, DRAWS, .opcode = I_BUILTIN, aj_machine_normals},
    {"len", 1, 1, READS_ARRAY, .opcode = I_BUILTIN, aj_machine_len},
    {"dimensions", 1, 1, 0, .opcode = I_BUILTIN, aj_machine_dimensions},
    {"kind", 1, 1, 0, .opcode = I_BUILTIN, aj_machine_kind},
    {"sum", 1, 1, READS_ARRAY, .opcode = I_BUILTIN, aj_machine_sum},
    {"sort", 1, 1, READS_ARRAY, .opcode = I_BUILTIN, aj_machine_sort},
    {"labels", 1, 1, READS_ARRAY, .opcode = I_BUILTIN, aj_machine_labels},
    {"has", 2, 2, READS_ARRAY | GIVES_CONDITION, .opcode = I_BUILTIN, aj_machine_has},
    {"correlation_matrix", 1, 2, 0, .opcode = I_BUILTIN, aj_machine_correlation_matrix},
    {"correlate", 2, 2, 0, .opcode = I_BUILTIN, aj_machine_correlate},

    {"expected", 1, 1, IS_ELEMENTWISE, .opcode = I_BUILTIN, aj_machine_expected},
    {"quantile", 2, 2, IS_ELEMENTWISE, .opcode = I_BUILTIN, aj_machine_quantile},
    {"shortfall", 2, 2, IS_ELEMENTWISE, .opcode = I_BUILTIN, aj_machine_shortfall},
    {"control", 3, 3, IS_ELEMENTWISE, .opcode = I_BUILTIN, aj_machine_control},
    {"regress", 2, 2, 0, .opcode = I_BUILTIN, aj_machine_regress},
    {"regress_on", 2, 2, 0, .opcode = I_BUILTIN, aj_machine_regress_on},
    {"exercise", 3, 3, 0, .opcode = I_BUILTIN, aj_machine_exercise},

    {"years", 1, 3, IS_ELEMENTWISE, .opcode = I_BUILTIN, aj_machine_years},
    {"adjust", 2, 3, IS_ELEMENTWISE, .calendar = 2, I_BUILTIN, aj_machine_adjust},
    {"add_business_days", 3, 3, IS_ELEMENTWISE, .calendar = 3, I_BUILTIN,
     aj_machine_add_business_days},
    {"business_days", 3, 3, 0, .calendar = 3, I_BUILTIN, aj_machine_business_days},
    {"schedule", 3, 7, 0, .calendar = 4, I_BUILTIN, aj_machine_schedule},
};

const builtin *aj_builtin_at(size_t index) {
    return index < AJ_COUNT(builtins) ? &builtins[index] : NULL;
}

const builtin *aj_builtin_named(const char *name) {
    for (size_t i = 0; i < AJ_COUNT(builtins); i++)
        if (strcmp(builtins[i].name, name) == 0)
            return &builtins[i];
    return NULL;
}
