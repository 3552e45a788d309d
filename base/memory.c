#include "base/memory.h"

#include <stdint.h>
#include <string.h>

enum { ALIGNMENT = 64 };

struct aj_arena_block {
    struct aj_arena_block *next;
    max_align_t bytes[];
};

void *aj_grow(void *items, size_t *capacity, size_t needed, size_t item_size) {
    size_t larger = aj_larger(needed, *capacity + *capacity / 2 + 8), bytes;
    if (__builtin_mul_overflow(larger, item_size, &bytes))
        return items;
    void *grown = realloc(items, bytes);
    if (!grown)
        return items;
    *capacity = larger;
    return grown;
}

/* Each allocation is its own block, so that sanitizers see its bounds. */
void *aj_arena_alloc(aj_arena *arena, size_t count, size_t item_size) {
    size_t bytes;
    bool fits = !__builtin_mul_overflow(count, item_size, &bytes) && bytes < SIZE_MAX / 2;
    size_t slack = bytes >= ALIGNMENT ? ALIGNMENT - 1 : 0;
    struct aj_arena_block *block = fits ? calloc(1, sizeof *block + bytes + slack) : NULL;
    if (!block) {
        arena->failed = true;
        return NULL;
    }
    block->next = arena->blocks;
    arena->blocks = block;
    size_t to_boundary = -(uintptr_t)block->bytes & slack;
    return (char *)block->bytes + to_boundary;
}

void *aj_arena_copy(aj_arena *arena, const void *items, size_t count, size_t item_size) {
    void *copy = aj_arena_alloc(arena, count, item_size);
    return copy && count ? memcpy(copy, items, count * item_size) : copy;
}

char *aj_arena_string(aj_arena *arena, const char *text) {
    return text ? aj_arena_copy(arena, text, strlen(text) + 1, 1) : NULL;
}

void aj_arena_free(aj_arena *arena) {
    struct aj_arena_block *block = arena->blocks;
    *arena = (aj_arena){0};
    while (block) {
        struct aj_arena_block *next = block->next;
        free(block);
        block = next;
    }
}
