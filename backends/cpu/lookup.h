/* The interpreters' look-up instructions, over a block's rows. */
#ifndef AJ_BACKENDS_CPU_LOOKUP_H
#define AJ_BACKENDS_CPU_LOOKUP_H

#include "backends/cpu/block.h"
#include "backends/cpu/elementary.h"

#include "codegen/emit/vector_lookup.prelude"

/* An operand: a row, or a scalar in every lane, or neither if the instruction has too few. */
typedef struct source {
    bool is_row;
    const vec *row;
    vec scalar;
} source;

#define READ(from, i) ((from).is_row ? (from).row[i] : (from).scalar)

/* The part of the block's vector `i` that holds paths of the chunk. */
INLINE vec live_part(const aj_block *block, size_t i, vec x) {
    bits paths = lane_numbers() + i * LANES;
    return (i + 1) * LANES <= block->live ? x : WHERE(paths < block->live, x);
}

INLINE void collect_row(const aj_block *block, source bin, source amounts) {
    size_t count = block->width / LANES, i = 0;
    vec sums[4] = {{0}};
    for (; amounts.is_row && (i + 4) * LANES <= aj_smaller(block->live, block->width); i += 4)
        UNROLLED for (size_t k = 0; k < 4; k++) sums[k] += amounts.row[i + k];
    for (; i < count; i++)
        sums[0] += live_part(block, i, READ(amounts, i));
    collect(block->bins, bin.scalar, (sums[0] + sums[1]) + (sums[2] + sums[3]));
}

/* One copy serves every form of operands, which keeps the VM's other handlers small and quick. */
__attribute__((noinline)) static void look_up_row(aj_opcode op, const aj_block *shared, vec *to,
                                                  const source *operands) {
    const aj_block block = *shared;
    source a = operands[0], b = operands[1], c = operands[2];
    size_t count = block.width / LANES;
    for (size_t i = 0; op == AJ_OP_SEARCH && i < count; i++)
        to[i] = search(block.table, READ(a, i), b.scalar, c.scalar);
    for (size_t i = 0; op == AJ_OP_GATHER && i < count; i++)
        to[i] = gather(block.table, a.scalar, READ(b, i));
    for (size_t i = 0; op == AJ_OP_DEPOSIT && i < count; i++)
        deposit(block.bins, a.scalar, READ(b, i), live_part(&block, i, READ(c, i)));
}

#endif
