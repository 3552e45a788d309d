/* Finding a path on which an output jumps as an input moves.
 *
 * Means cannot tell a jump from a ramp that no path landed on, yet only the first makes a Greek
 * wrong. So a suspected jump is sought by evaluating the tape, one path at a time.
 *
 * A mean, a quantile or a regression stays as it was settled, and what goes into it is added to the
 * output. A jump in that is then found too, though not its size in the output. */
#ifndef AJ_CONFORMANCE_JUMP_H
#define AJ_CONFORMANCE_JUMP_H

#include "conformance/conformance.h"

typedef struct aj_jump_finder {
    const aj_check *check;
    const aj_tape *tape;        /* the check's, or that with its conditions held */
    const aj_run_info *of_path; /* a run of that tape, or of its plain copy */
    aj_marks *is_read;          /* by node, for the search in hand */
    aj_stream stream;
    double *inputs, *draws, *values, *other_values;
    /* Outside smooth ops: a select or a native op that a draw goes into; a rule or a stop. */
    bool has_branches, has_rules;
    double work; /* spent so far, in instructions */
    aj_arena arena;
} aj_jump_finder;

typedef struct aj_jump_search {
    size_t output, input;
    double from, to;   /* values of the input */
    double finest;     /* a rise within this distance is a jump */
    uint64_t paths;    /* to try, from path 0, as far as the budget goes */
    bool is_for_proof; /* so the check's own tape must make the jump too */
} aj_jump_search;

typedef struct aj_jump {
    uint64_t path;
    double at, size;
    aj_id site; /* of the select that switched, or AJ_NONE */
} aj_jump;

/* From the least value that an output took to the greatest, over so many paths. */
typedef struct aj_output_range {
    double size;
    uint64_t paths;
} aj_output_range;

/* The caller closes the finder either way. */
bool aj_jump_finder_open(aj_jump_finder *finder, const aj_check *check, const aj_result *centre,
                         aj_error *error);
void aj_jump_finder_close(aj_jump_finder *finder);

/* A search over a Greek's bump of this size, for the caller to complete. */
aj_jump_search aj_search_within(const aj_jump_finder *finder, const aj_greek_check *greek,
                                double size);
bool aj_find_jump(aj_jump_finder *finder, const aj_jump_search *search, aj_jump *jump);
/* At both ends of the search. It bounds each jump that those paths make. */
aj_output_range aj_sample_range(aj_jump_finder *finder, const aj_jump_search *search);

#endif
