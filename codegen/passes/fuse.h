/* Turns a product and the sum that reads it into one fused multiply-add. No compiler downstream
 * may fuse on its own, so this is the only place where it happens.
 *
 * A fused product is not rounded, so at a == b, b u - a u is a rounding error in place of 0, and a
 * comparison would see a gap where there is a tie. So nothing is fused that reaches a comparison or
 * a square root by arithmetic alone, however far away. A function such as exp ends that reach,
 * since its last bit differs between backends anyway. */
#ifndef AJ_CODEGEN_PASSES_FUSE_H
#define AJ_CODEGEN_PASSES_FUSE_H

#include "engine/tape/program.h"

bool aj_fuse(const aj_program *from, aj_program *to);

#endif
