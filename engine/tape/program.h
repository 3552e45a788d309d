/* A flat program: nodes in order, each reading earlier ones. A tape holds one, and each compiler
 * pass makes one from another. */
#ifndef AJ_ENGINE_TAPE_PROGRAM_H
#define AJ_ENGINE_TAPE_PROGRAM_H

#include "base/memory.h"
#include "base/text.h"
#include "engine/tape/primitive.h"

typedef uint32_t aj_id;
#define AJ_NONE UINT32_MAX

typedef AJ_VECTOR(aj_id) aj_ids;

/* For qsort and bsearch. */
int aj_id_order(const void *left, const void *right);

enum aj_node_flag {
    AJ_RANDOM = 1,     /* a draw went into its value */
    AJ_PARAMETRIC = 2, /* an input went into its value */
    AJ_CONTINUOUS = 4, /* a select whose branches meet */
    AJ_IN_RULE = 8,    /* recorded for a partial derivative, not for a value */
    AJ_SMOOTH = 16,    /* inside an op whose first derivative is continuous */
    AJ_PER_PATH = 32   /* a draw went into its value or, through a rule, into its derivative */
};

enum { AJ_MAX_OPERANDS = (1 << 20) - 1 };

typedef struct aj_node {
    unsigned op : 6;     /* an aj_opcode */
    unsigned flags : 6;  /* on a tape only */
    unsigned count : 20; /* of operands */
    uint32_t first;      /* where they start in the program's `operands` */
    /* Which constant, input, draw, native or number of a solution; or a message's string. */
    uint32_t immediate;
    uint32_t site; /* where it was recorded, on a tape only */
} aj_node;

_Static_assert(sizeof(aj_node) == 16, "tapes run to millions of nodes");
_Static_assert(AJ_OPCODE_COUNT <= 1 << 6, "a node holds its opcode");

enum { AJ_MAX_NATIVE_VALUES = 256 }; /* arguments, and also results */

/* One result of a native op at one argument count. Each result is a call of its own.
 * Or else the equations of a solve, which have only a name, `arguments` and a `system`. */
typedef struct aj_native {
    const char *name;
    uint32_t version;
    uint32_t arguments, results, result;
    void (*function)(const double *arguments, size_t count, double *results, void *data);
    void *data;
    /* NULL, or source that defines `void NAME(real arguments[N], real results[M])` for a GPU, with
     * NAME the op's name prefixed by "op_". GLSL marks the second parameter `out`. */
    const char *cuda, *glsl;
    struct aj_system *system; /* each tape that lists it has a hold on it */
} aj_native;

/* Starts zeroed. */
typedef struct aj_program {
    AJ_VECTOR(aj_node) nodes;
    aj_ids operands;
    AJ_VECTOR(double) constants;
    aj_ids results;
    const aj_native *natives; /* the tape's */
} aj_program;

static inline const aj_id *aj_operands(const aj_program *program, const aj_node *node) {
    return node->count ? program->operands.items + node->first : NULL;
}

/* For code that names three operands of any node that has at least one. */
static inline aj_id aj_operand_or_last(const aj_program *program, const aj_node *node, size_t k) {
    return program->operands.items[node->first + aj_smaller(k, node->count - 1U)];
}

/* Whether the operand is a row just where the primitive takes one. */
static inline bool aj_operand_fits(const aj_program *program, aj_opcode op, size_t k,
                                   aj_id operand) {
    aj_opcode given = program->nodes.items[operand].op;
    if (op == AJ_OP_SCATTER && k == 0 && given == AJ_OP_CONST)
        return true;
    return aj_has_trait(given, AJ_GIVES_ROW) == (k == 0 && aj_has_trait(op, AJ_TAKES_ROW));
}

/* Whether the node is abs(x), or sqrt(x * x). */
static inline bool aj_is_magnitude(const aj_program *program, const aj_node *node) {
    if (node->op != AJ_OP_SQRT)
        return node->op == AJ_OP_ABS;
    const aj_node *under = &program->nodes.items[aj_operands(program, node)[0]];
    return under->op == AJ_OP_MUL &&
           aj_operands(program, under)[0] == aj_operands(program, under)[1];
}

/* An empty program for a pass to fill, with room for `times` as much as `from` holds if there is
 * memory for that. Growing step by step would copy it, and leave holes in the heap. */
aj_program aj_program_like(const aj_program *from, size_t times);

/* These return the new node, or AJ_NONE without memory. The first sets `node.first` itself. */
aj_id aj_program_append(aj_program *program, aj_node node, const aj_id *operands);
aj_id aj_program_append_constant(aj_program *program, double number);
/* Node `id` of another program, with each operand `v` replaced by `names[v]`. */
aj_id aj_program_append_like(aj_program *to, const aj_program *from, aj_id id, const aj_id *names);
/* Likewise all its results. False without memory. */
bool aj_program_append_results(aj_program *to, const aj_program *from, const aj_id *names);

/* For each node, whether it has an effect or a result needs it. From malloc, so perhaps NULL. */
bool *aj_program_live_nodes(const aj_program *program);
/* Drops the other nodes. Operands and constants must lie in the order of their nodes, as appending
 * leaves them. The second also updates a count of nodes from the first. */
bool aj_program_prune(aj_program *program);
bool aj_program_prune_around(aj_program *program, size_t *boundary);
bool aj_program_copy(const aj_program *from, aj_program *to);
void aj_program_free(aj_program *program);

/* One line per node, then the results. */
void aj_program_print(const aj_program *program, aj_text *text);

/* Where the leaves of a program get their values. */
typedef struct aj_leaves {
    const double *inputs, *draws;
} aj_leaves;

double aj_native_value(const aj_native *native, const double *arguments);
/* Fills `values`, by node, with libm's arithmetic: all of them, or those listed. A solution
 * that there is no memory to find is NaN, and the first is then false. */
bool aj_program_evaluate(const aj_program *program, aj_leaves leaves, double *values);
void aj_program_update(const aj_program *program, const aj_ids *nodes, aj_leaves leaves,
                       double *values);

#endif
