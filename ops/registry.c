/* Registries: users' ops by name, in front of another registry or the standard ops. */
#include "base/names.h"
#include "engine/tape/program.h"
#include "ops/family.h"

typedef struct entry {
    const aj_op *op;
    aj_op *own; /* the same, or NULL for an import */
} entry;

struct aj_ops {
    const aj_ops *base;
    aj_names names;
    AJ_VECTOR(entry) entries; /* one per name */
    aj_arena arena;
};

aj_ops *aj_ops_new(void) { return aj_ops_extend(NULL); }

aj_ops *aj_ops_extend(const aj_ops *base) {
    aj_ops *ops = calloc(1, sizeof *ops);
    if (ops)
        ops->base = base;
    return ops;
}

void aj_ops_free(aj_ops *ops) {
    if (!ops)
        return;
    aj_names_free(&ops->names);
    free(ops->entries.items);
    aj_arena_free(&ops->arena);
    free(ops);
}

static const entry *entry_named(const aj_ops *ops, const char *name) {
    size_t number = aj_names_find(&ops->names, name);
    return number == AJ_NOT_FOUND ? NULL : &ops->entries.items[number];
}

static bool exists(const aj_ops *ops, aj_error *error) {
    return ops || aj_fail(error, AJ_NO_MEMORY, "there is no registry; making it ran out of memory");
}

static bool is_free(const aj_ops *ops, const char *name, aj_error *error) {
    return !entry_named(ops, name) ||
           aj_fail(error, AJ_INVALID, "the op '%s' is defined twice", name);
}

static bool enter(aj_ops *ops, entry added, aj_error *error) {
    if (!aj_reserve(&ops->entries, ops->entries.count + 1) ||
        aj_names_add(&ops->names, added.op->name) == AJ_NOT_FOUND)
        return aj_fail_memory(error);
    ops->entries.items[ops->entries.count++] = added;
    return true;
}

/* A native op's name goes into generated source. */
static bool is_identifier(const char *name) {
    return !name[strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")];
}

static const char *parameter_fault(const aj_parameter *parameter) {
    if (!parameter->name || !*parameter->name)
        return "has a parameter with no name";
    if ((unsigned)parameter->shape > AJ_NUMBER_OR_ARRAY)
        return "has a parameter of no known shape";
    return parameter->low <= parameter->high ? NULL
                                             : "has a parameter whose bounds are not in order";
}

/* What is wrong with a definition, or NULL. */
static const char *fault(const aj_op *op) {
    if (!!op->macro + !!op->unary + !!op->native != 1)
        return "needs exactly one of a macro, a unary macro and a native function";
    if (op->parameter_count > AJ_MAX_PARAMETERS)
        return "is past the limit of 256 parameters";
    if (op->parameter_count && !op->parameters)
        return "has a count of parameters but no list of them";
    if (op->unary && (op->parameter_count != 1 || op->parameters->shape != AJ_NUMBER))
        return "is unary, so it takes one number";
    if (op->native && !op->rule)
        return "is native, so it needs a derivative rule";
    if (op->native && !is_identifier(op->name))
        return "is native, so its name may hold only letters, digits and '_'";
    if (op->result_length > AJ_MAX_NATIVE_VALUES)
        return "is past the limit of 256 results for a native op";
    if (!op->native && (op->cuda || op->glsl || op->result_length))
        return "is not native, so it takes no GPU source or result length";
    const char *found = NULL;
    for (size_t p = 0; !found && p < op->parameter_count; p++)
        found = parameter_fault(&op->parameters[p]);
    return found;
}

static aj_op *copy_into(aj_arena *arena, aj_op op) {
    arena->failed = false; /* an earlier failure leaves the registry usable */
    aj_parameter *parameters =
        aj_arena_copy(arena, op.parameters, op.parameter_count, sizeof *parameters);
    for (size_t p = 0; parameters && p < op.parameter_count; p++)
        parameters[p].name = aj_arena_string(arena, parameters[p].name);
    op.parameters = parameters;
    const char **texts[] = {&op.name,        &op.cuda,   &op.glsl,
                            &op.description, &op.domain, &op.accuracy};
    for (size_t t = 0; t < AJ_COUNT(texts); t++)
        *texts[t] = aj_arena_string(arena, *texts[t]);
    aj_op *copy = aj_arena_copy(arena, &op, 1, sizeof op);
    return arena->failed ? NULL : copy;
}

static bool read_definition(aj_op *op, const aj_op *definition, aj_error *error) {
    static const aj_parameter x = AJ_ANY("x");
    if (!aj_options_read(op, definition, error))
        return false;
    if (!op->name || !*op->name)
        return aj_fail(error, AJ_INVALID, "an op needs a name");
    if (op->unary && !op->parameter_count) {
        op->parameters = &x;
        op->parameter_count = 1;
    }
    return !fault(op) || aj_fail(error, AJ_INVALID, "the op '%s' %s", op->name, fault(op));
}

const aj_op *aj_ops_add(aj_ops *ops, const aj_op *definition, aj_error *error) {
    aj_op op = aj_op_defaults();
    if (!exists(ops, error) || !read_definition(&op, definition, error) ||
        !is_free(ops, op.name, error))
        return NULL;
    aj_op *copy = copy_into(&ops->arena, op);
    bool added = copy ? enter(ops, (entry){copy, copy}, error) : aj_fail_memory(error);
    return added ? copy : NULL;
}

const aj_op *aj_ops_add_unary(aj_ops *ops, const char *name, aj_value (*macro)(aj_value x),
                              aj_error *error) {
    return aj_ops_add(ops, &(aj_op){.size = sizeof(aj_op), .name = name, .unary = macro}, error);
}

bool aj_ops_add_rule(aj_ops *ops, const char *name, aj_macro rule, void *rule_data,
                     aj_error *error) {
    if (!exists(ops, error) || !aj_ops_find(ops, name, error))
        return false;
    const entry *found = entry_named(ops, name);
    if (!found || !found->own)
        return aj_fail(error, AJ_INVALID,
                       "the op '%s' is defined elsewhere, and its rule belongs there", name);
    if (found->own->rule)
        return aj_fail(error, AJ_INVALID, "the derivative of '%s' is defined twice", name);
    if (!rule)
        return aj_fail(error, AJ_INVALID, "the rule for '%s' is NULL", name);
    found->own->rule = rule;
    found->own->rule_data = rule_data;
    return true;
}

bool aj_ops_import(aj_ops *ops, const aj_op *op, aj_error *error) {
    if (!exists(ops, error))
        return false;
    if (!op)
        return aj_fail(error, AJ_INVALID, "there is no op to import");
    const entry *found = entry_named(ops, op->name);
    return (found && found->op == op) ||
           (is_free(ops, op->name, error) && enter(ops, (entry){op, NULL}, error));
}

static size_t op_count(const aj_ops *ops) {
    size_t count = aj_standard_op_count();
    for (; ops; ops = ops->base)
        count += ops->entries.count;
    return count;
}

const aj_op *aj_ops_at(const aj_ops *ops, size_t index) {
    while (ops && index < op_count(ops->base))
        ops = ops->base;
    if (!ops)
        return aj_standard_op_at(index);
    index -= op_count(ops->base);
    return index < ops->entries.count ? ops->entries.items[index].op : NULL;
}

static void refuse_name(const aj_ops *ops, const char *name, aj_error *error) {
    aj_suggestion suggestion = {.wanted = name};
    for (size_t i = 0; aj_ops_at(ops, i); i++)
        aj_suggest(&suggestion, aj_ops_at(ops, i)->name);
    if (suggestion.best)
        aj_error_set(error, AJ_INVALID, "there is no op named '%s'; did you mean '%s'?", name,
                     suggestion.best);
    else
        aj_error_set(error, AJ_INVALID, "there is no op named '%s'", name);
}

const aj_op *aj_ops_find(const aj_ops *ops, const char *name, aj_error *error) {
    name = name ? name : "";
    for (const aj_ops *level = ops; level; level = level->base) {
        size_t number = aj_names_find(&level->names, name);
        if (number != AJ_NOT_FOUND)
            return level->entries.items[number].op;
    }
    const aj_op *op;
    for (size_t i = 0; (op = aj_standard_op_at(i)); i++)
        if (strcmp(op->name, name) == 0)
            return op;
    if (error)
        refuse_name(ops, name, error);
    return NULL;
}
