#include "codegen/passes/fuse.h"

/* Fusing a product from farther back would keep both factors alive in place of one value. */
enum { REACH = 64 };

typedef struct fuser {
    const aj_program *from;
    aj_program *to;
    bool *is_exact;  /* it must round as recorded */
    bool *is_kept;   /* some reader cannot absorb it */
    uint32_t *depth; /* the longest chain of nodes that it waits for */
    aj_id *names;
} fuser;

static bool is_sum(aj_opcode op) { return op == AJ_OP_ADD || op == AJ_OP_SUB; }

static bool needs_exact_operand(const fuser *f, aj_id id, size_t k) {
    aj_opcode op = f->from->nodes.items[id].op;
    if (op == AJ_OP_CALL) /* a native op may compare its arguments */
        return true;
    if (k < aj_deciding_operands(op) || op == AJ_OP_SQRT)
        return true;
    return f->is_exact[id] && !aj_is_function(op);
}

/* Backwards, so that all the readers of a node come before it. */
static void study_readers(fuser *f) {
    for (size_t r = 0; r < f->from->results.count; r++)
        f->is_kept[f->from->results.items[r]] = true;
    for (aj_id id = (aj_id)f->from->nodes.count; id--;) {
        const aj_node *node = &f->from->nodes.items[id];
        const aj_id *operands = aj_operands(f->from, node);
        bool can_absorb = is_sum(node->op) && !f->is_exact[id] && operands[0] != operands[1];
        for (size_t k = 0; k < node->count; k++) {
            f->is_exact[operands[k]] |= needs_exact_operand(f, id, k);
            f->is_kept[operands[k]] |= !can_absorb || id - operands[k] > REACH;
        }
    }
}

static bool is_absorbable(const fuser *f, aj_id id) {
    return f->from->nodes.items[id].op == AJ_OP_MUL && !f->is_kept[id];
}

/* Of two products, fusing the one that is ready later shortens the wait for the sum. */
static size_t operand_to_absorb(const fuser *f, const aj_node *node) {
    if (!is_sum(node->op))
        return AJ_NOT_FOUND;
    const aj_id *operands = aj_operands(f->from, node);
    size_t later = f->depth[operands[1]] > f->depth[operands[0]];
    if (is_absorbable(f, operands[later]))
        return later;
    return is_absorbable(f, operands[1 - later]) ? 1 - later : AJ_NOT_FOUND;
}

static aj_id append_fused(fuser *f, const aj_node *sum, size_t k) {
    const aj_id *terms = aj_operands(f->from, sum);
    const aj_id *factors = aj_operands(f->from, &f->from->nodes.items[terms[k]]);
    aj_opcode difference = k == 0 ? AJ_OP_FMS : AJ_OP_FNMA;
    aj_opcode op = sum->op == AJ_OP_ADD ? AJ_OP_FMA : difference;
    aj_id operands[] = {f->names[factors[0]], f->names[factors[1]], f->names[terms[1 - k]]};
    return aj_program_append(f->to, (aj_node){.op = op, .count = 3}, operands);
}

static bool rewrite(fuser *f) {
    for (aj_id id = 0; id < f->from->nodes.count; id++) {
        const aj_node *node = &f->from->nodes.items[id];
        for (size_t k = 0; k < node->count; k++)
            f->depth[id] =
                (uint32_t)aj_larger(f->depth[id], f->depth[aj_operands(f->from, node)[k]] + 1);
        size_t k = operand_to_absorb(f, node);
        f->names[id] = k == AJ_NOT_FOUND ? aj_program_append_like(f->to, f->from, id, f->names)
                                         : append_fused(f, node, k);
        if (f->names[id] == AJ_NONE)
            return false;
    }
    return aj_program_append_results(f->to, f->from, f->names) && aj_program_prune(f->to);
}

bool aj_fuse(const aj_program *from, aj_program *to) {
    *to = aj_program_like(from, 1);
    aj_arena scratch = {0};
    fuser f = {.from = from,
               .to = to,
               .is_exact = aj_arena_array(&scratch, from->nodes.count, bool),
               .is_kept = aj_arena_array(&scratch, from->nodes.count, bool),
               .depth = aj_arena_array(&scratch, from->nodes.count, uint32_t),
               .names = aj_arena_array(&scratch, from->nodes.count, aj_id)};
    bool ok = !scratch.failed;
    if (ok)
        study_readers(&f);
    ok = ok && rewrite(&f);
    aj_arena_free(&scratch);
    return ok;
}
