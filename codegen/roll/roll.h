/* Finds the loops in a flat program again, so that its code is small and compiles in a time that
 * hardly depends on its length.
 *
 * The program is cut into runs, each some trips of a body: a loop, or one trip of the code between
 * loops. Equal bodies are kept once. What tells one use of a body from another, namely the trip
 * count and where its operands and results lie, is data: the schedule. So loops of loops need no
 * notion of their own, and since no address need follow a pattern, workspace slots are reused as
 * soon as they are free. */
#ifndef AJ_CODEGEN_ROLL_H
#define AJ_CODEGEN_ROLL_H

#include "engine/tape/program.h"

/* Where a value from outside a body lies. Draws go by their numbers. */
typedef enum aj_space { AJ_WORK, AJ_TABLE, AJ_CONSTANTS, AJ_NORMALS, AJ_UNIFORMS } aj_space;

typedef enum aj_source {
    AJ_LOCAL,   /* an earlier instruction of this trip */
    AJ_CARRIED, /* one of the body's carries */
    AJ_FETCHED  /* one of the body's fetches */
} aj_source;

/* How listings and generated code name a value from each source. */
#define AJ_SOURCE_LETTERS "vcx"

typedef struct aj_use {
    aj_source source;
    uint32_t index;
} aj_use;

typedef enum aj_store { AJ_NO_STORE, AJ_STORE_EACH_TRIP, AJ_STORE_LAST_TRIP } aj_store;

typedef struct aj_body_instruction {
    aj_opcode op;
    uint32_t count, first; /* its operands, in the body's */
    uint32_t native;
    aj_store store;
} aj_body_instruction;

/* A value read at an address from the schedule. A fetch on each trip must happen after the stores
 * of the instructions before its first reader. */
typedef struct aj_fetch {
    aj_space space;
    uint32_t each_trip;       /* else once, before the first */
    uint32_t reader, operand; /* the first instruction that reads it, and as which operand */
} aj_fetch;

/* The value of an instruction in the trip before; in the first trip, that of a fetch. */
typedef struct aj_carry {
    uint32_t instruction, initial;
} aj_carry;

typedef struct aj_body {
    AJ_VECTOR(aj_body_instruction) instructions;
    AJ_VECTOR(aj_use) operands;
    AJ_VECTOR(aj_fetch) fetches;
    AJ_VECTOR(aj_carry) carries;
    /* For each fetch, the constant that it always reads, or AJ_NONE. */
    AJ_VECTOR(uint32_t) literals;
    size_t runs, trips; /* in the whole program */
} aj_body;

/* Consecutive runs, which a GPU does in one launch. */
typedef struct aj_segment {
    uint32_t from, to; /* words of the schedule */
    uint32_t deposits; /* made before it */
    size_t iterations; /* of all loops together, at most */
} aj_segment;

/* The schedule's first word is where its runs end; each column's slot follows there. A run is:
 *
 *     body, trips, the address of each fetch made once,
 *     for each trip: the address of each other fetch, the slot of each store on each trip,
 *     the slot of each store on the last trip.
 *
 * Slot 0 takes the stores that nobody reads. */
typedef struct aj_rolled {
    const aj_program *program; /* for its constants and natives */
    AJ_VECTOR(aj_body) bodies;
    AJ_VECTOR(uint32_t) schedule;
    AJ_VECTOR(aj_segment) segments;
    size_t slots;       /* of workspace, per path */
    size_t runs, trips; /* in the whole program */
} aj_rolled;

/* The program is as aj_build describes. A segment has `most_iterations` at most, unless it is one
 * run; 0 means no limit. False without memory; the caller frees either way. */
bool aj_roll(const aj_program *program, size_t most_iterations, aj_rolled *rolled);
void aj_rolled_free(aj_rolled *rolled);

/* How many words of a run come before its trips, with each trip, and after them. */
typedef struct aj_run_layout {
    size_t head, trip, tail;
} aj_run_layout;

aj_run_layout aj_body_layout(const aj_body *body);

void aj_rolled_print(const aj_rolled *rolled, aj_text *text);

#endif
