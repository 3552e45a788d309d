/* Growable arrays, and arenas for memory that is released together. */
#ifndef AJ_BASE_MEMORY_H
#define AJ_BASE_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define AJ_COUNT(array) (sizeof(array) / sizeof *(array))

/* This also caps counts of paths, which a 32-bit size_t would cut short. */
static inline uint64_t aj_smaller(uint64_t a, uint64_t b) { return a < b ? a : b; }
static inline size_t aj_larger(size_t a, size_t b) { return a > b ? a : b; }

static inline uint64_t aj_bits_of(double number) {
    uint64_t word;
    memcpy(&word, &number, sizeof word);
    return word;
}

static inline double aj_double_of(uint64_t word) {
    double number;
    memcpy(&number, &word, sizeof number);
    return number;
}

/* For qsort, on doubles. */
static inline int aj_ascending(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* Starts zeroed; release it with free(vector.items). */
#define AJ_VECTOR(type)                                                                            \
    struct {                                                                                       \
        __typeof__(type) *items;                                                                   \
        size_t count, capacity;                                                                    \
    }

/* Returns room for `needed` items, or without memory the old `items` and `*capacity`. */
void *aj_grow(void *items, size_t *capacity, size_t needed, size_t item_size);

/* These take pointers to vectors, and yield false without memory. */
#define aj_reserve(v, needed)                                                                      \
    ((needed) <= (v)->capacity ||                                                                  \
     ((v)->items = aj_grow((v)->items, &(v)->capacity, needed, sizeof *(v)->items),                \
      (needed) <= (v)->capacity))
#define aj_push(v, ...)                                                                            \
    (aj_reserve(v, (v)->count + 1) ? ((v)->items[(v)->count] = (__VA_ARGS__), (v)->count++, true)  \
                                   : false)
#define aj_assign(to, from)                                                                        \
    ((to)->count = 0,                                                                              \
     !(from)->count || (aj_reserve(to, (from)->count) &&                                           \
                        memcpy((to)->items, (from)->items,                                         \
                               ((to)->count = (from)->count) * sizeof *(to)->items)))

/* Starts zeroed. `failed` sticks, so that a run of allocations needs one check. */
typedef struct aj_arena {
    struct aj_arena_block *blocks;
    bool failed;
} aj_arena;

/* Zeroed memory, aligned for any vector if it is 64 bytes or more; NULL only without memory. */
void *aj_arena_alloc(aj_arena *arena, size_t count, size_t item_size);
#define aj_arena_array(arena, count, type) ((type *)aj_arena_alloc(arena, count, sizeof(type)))
void *aj_arena_copy(aj_arena *arena, const void *items, size_t count, size_t item_size);
/* A NULL `text` gives NULL. */
char *aj_arena_string(aj_arena *arena, const char *text);
void aj_arena_free(aj_arena *arena);

#endif
