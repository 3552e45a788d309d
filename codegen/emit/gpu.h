/* The CUDA-C and GLSL dialects. Each has a short prelude of its own; the arithmetic, the draws and
 * the sums are written once, in the gpu_*.prelude files, in what the two languages have in common.
 *
 * A kernel has an entry point for each of several passes. No thread waits for another and none adds
 * to another's result, so the order of every sum is fixed by the source. */
#ifndef AJ_CODEGEN_EMIT_GPU_H
#define AJ_CODEGEN_EMIT_GPU_H

#include "codegen/emit/emit.h"
#include "engine/random/sobol.h"

/* What macros expand to, as a string. */
#define AJ_SPELL(...) AJ_SPELL_AS_IS(__VA_ARGS__)
#define AJ_SPELL_AS_IS(...) #__VA_ARGS__

enum {
    AJ_GPU_GROUP = 128, /* threads in a workgroup: the most that every Vulkan device allows */
    AJ_GPU_LANES = 32   /* partial sums of each column of a piece */
};

/* X(NAME, its function in gpu_passes.prelude), in the order that they run. A thread is a path.
 * Consecutive threads run the paths of one piece, and then, with antithetic sampling, their
 * mirrored paths. A path only writes its deposits down, since threads that added to one bin would
 * do so in no fixed order. */
#define AJ_GPU_EACH_PASS(X)                                                                        \
    X(MAKE_DRAWS, make_draws)     /* an item per thread and block of Philox's four draws */        \
    X(MAKE_POINTS, make_points)   /* per thread and Sobol dimension */                             \
    X(BUILD_BRIDGE, build_bridge) /* per thread */                                                 \
    X(RUN_PATHS, run_paths)       /* per thread */                                                 \
    X(COPY_VALUES, copy_values)   /* per thread and value, in place of all that follow */          \
    X(ADD_LANES, add_lanes)       /* per piece, column and lane */                                 \
    X(CLEAR_BINS, clear_bins)     /* per piece, bin and lane */                                    \
    X(ADD_DEPOSITS, add_deposits) /* per piece and lane, which adds its paths' deposits in turn */ \
    X(ADD_PIECES, add_pieces)     /* per piece and total: of a column, or of a value's squares */

#define AJ_GPU_PASS(NAME, function) AJ_##NAME,
/* The last entry point is a second one for the paths, which reads its draws from the workspace. */
typedef enum aj_gpu_pass {
    AJ_GPU_EACH_PASS(AJ_GPU_PASS) AJ_RUN_STORED_PATHS,
    AJ_GPU_ENTRIES
} aj_gpu_pass;

/* A Sobol dimension among the words: the draw that it goes to, two keys for each scramble, and for
 * each four bits of a Gray code the 16 sums of their directions. */
enum {
    AJ_GPU_KEYS = 1,
    AJ_GPU_DIRECTIONS = AJ_GPU_KEYS + 2 * AJ_SCRAMBLES,
    AJ_GPU_DIMENSION_WORDS = AJ_GPU_DIRECTIONS + 16 * AJ_SOBOL_BITS / 4
};

/* In the order of a CUDA kernel's parameters and of a shader's bindings. */
typedef enum aj_gpu_buffer {
    /* The schedule, whether each draw is a normal, Sobol's dimensions, and each split's draws. */
    AJ_GPU_WORDS,
    AJ_GPU_PIECES,  /* of this launch */
    AJ_GPU_NUMBERS, /* reals: the constants, each scenario's table, and each split's weights */
    AJ_GPU_WORK, /* reals, as [row][thread]: the slots, any draws, each deposit's bin and amount */
    /* Of 8 bytes each. The first turns nonzero if the device cuts a loop short. Then for each piece
     * come each column's first sample, each column's sum of deviations from that, each value's
     * sum of squared deviations, and each bin's sum. The lanes' partial sums follow. Where values
     * are copied, they take the place of all but the first, as [value][thread]. */
    AJ_GPU_SUMS,
    AJ_GPU_BUFFERS
} aj_gpu_buffer;

/* Some consecutive samples under one scenario. */
typedef struct aj_gpu_piece {
    uint32_t first_low, first_high, scramble, count;
    uint32_t table; /* where it starts among the numbers */
} aj_gpu_piece;

/* What a pass is launched with, for the host and the kernel to declare alike.
 *
 *     first, end   the items to do
 *     per_sample   paths in a sample: 2 for an antithetic pair, else 1
 *     stride       threads for each piece, and again for its mirrored paths
 *     draws        how many are in the workspace: all, or 0 if each is made where it is used
 *     columns      not counting the bins
 *     deposits     how many a path makes
 *     from, to     the segment of the schedule to run, the splits of the bridge to make, or which
 *                  of a lane's deposits to add, counting through its paths
 *     dimensions, splits, weights
 *                  where Sobol's start: the first two among the words, the last among the numbers
 *     deposited    how many deposits a path made in the earlier segments
 *     zero         0, which no optimiser can know */
#define AJ_LAUNCH_FIELDS                                                                           \
    first, end, pieces, per_sample, stride, threads, lanes, columns, values, slots, draws, bins,   \
        deposits, from, to, dimensions, splits, weights, deposited, seed_low, seed_high, zero

typedef struct aj_gpu_launch {
    uint32_t AJ_LAUNCH_FIELDS;
} aj_gpu_launch;

typedef struct aj_gpu_language {
    const char *name;
    const char *heading; /* what must come first in a source */
    const char *prelude;
    const char *functions; /* a further prelude, for those that the language lacks, or NULL */
    const char *declare, *suffix64, *suffix32; /* as in aj_dialect */
    bool inlines_everything;
    const char *(*source_of)(const aj_native *native);
} aj_gpu_language;

extern const aj_gpu_language aj_cuda_c, aj_glsl;

typedef struct aj_gpu_target {
    const aj_gpu_language *language;
    bool fp32;
    bool is_software;
    bool lacks_fp64;        /* so that each sum is a pair of floats */
    bool divides_exactly;   /* and takes roots so, as IEEE 754 says; GLSL does not promise it */
    bool keeps_specials;    /* a shader may ask for IEEE's infinities, NaN and signed zeros */
    size_t most_iterations; /* of a thread's loops in one launch, or 0 for no limit */
} aj_gpu_target;

/* What the host must know of a kernel. */
typedef struct aj_gpu_traits {
    bool needs_draws; /* in the workspace, whatever the sampler */
    double cost;      /* of a path, in additions */
    size_t deposits;  /* that a path makes */
} aj_gpu_traits;

/* Fails with AJ_UNAVAILABLE if a native op brings no source in the language. */
bool aj_emit_gpu(const aj_rolled *rolled, const aj_tape *tape, aj_gpu_target target,
                 aj_gpu_traits *traits, aj_text *text, aj_error *error);

#endif
