/* Conformance: every backend against the oracle, every Greek against bump-and-revalue, and any
 * gammas against second differences. docs/conformance.md gives the tests and their reasons. */
#ifndef ADJOIN_CHECK_H
#define ADJOIN_CHECK_H

#include <adjoin/risk.h>

typedef struct aj_check aj_check;

typedef struct aj_check_options {
    size_t size;
    /* NULL is the defaults. A named backend is checked alone, and must be available. */
    const aj_compile_options *compile;
    const aj_run_options *run; /* NULL is the defaults; its path count is not read */
    uint64_t paths;            /* for the bumps; 0 takes what a fixed budget of work allows */
    const char *const *gammas; /* the gammas to check too, named as in aj_risk_options */
    size_t gamma_count;
} aj_check_options;

static inline aj_check_options aj_check_defaults(void) {
    aj_check_options options;
    memset(&options, 0, sizeof options);
    options.size = sizeof options;
    return options;
}

/* A check that finds a fault still succeeds, and says so in its summary. It fails as a run would:
 * on bad inputs, on an output that is not finite, or when cancelled. */
AJ_API aj_check *aj_check_run(const aj_tape *tape, const aj_check_options *options,
                              aj_error *error);
AJ_API void aj_check_free(aj_check *check);

typedef enum aj_check_verdict {
    AJ_CHECK_PASSED,
    AJ_CHECK_OPEN, /* no fault was found, but one of 1% might have gone unseen */
    AJ_CHECK_SKIPPED,
    AJ_CHECK_FAILED
} aj_check_verdict;

/* "passed", "open", "skipped" or "failed". */
AJ_API const char *aj_check_verdict_name(aj_check_verdict verdict);

/* Only the library makes the structs below, so they may grow. */

typedef struct aj_check_info {
    bool passed; /* nothing failed; `verdict` says more */
    /* The run whose Greeks were bumped: its record repeats the check, given the same options. */
    const aj_result *result;
    aj_precision precision; /* that the backends were asked for; bumps are always in fp64 */
    aj_mode mode;
    bool hoisted;
    double threshold; /* how many standard errors make a difference significant */
    size_t backend_count, greek_count;
    size_t open_greeks, failed_greeks;
    size_t zero_greeks; /* not listed: the Greek is 0, and no bump moves the output */
    /* All Greeks on `timed_paths` paths: from one run, and from two value-only runs for each.
     * The second figure is scaled up from `timed_inputs` of the inputs. */
    double adjoint_seconds, bump_seconds;
    uint64_t timed_paths;
    size_t timed_inputs;
    uint64_t timed_arcs; /* in the first figure, for jump terms; bumping needs none */
    aj_jump_mode jumps;
    /* Failed if anything did, else open if anything is. Skipped if every Greek was, or every gamma.
     */
    aj_check_verdict verdict;
    const char *headline; /* that verdict, and how many of each there were */
    size_t passed_greeks, skipped_greeks;
    const aj_risk *risk; /* the run whose gammas were checked, or NULL */
    uint64_t gamma_paths;
    size_t gamma_count, passed_gammas, open_gammas, skipped_gammas, failed_gammas, zero_gammas;
} aj_check_info;

/* One backend against the oracle, over every output and Greek. */
typedef struct aj_backend_check {
    const char *name;
    aj_check_verdict verdict;
    const char *reason; /* "" if there is nothing to say */
    const char *device, *compiler;
    aj_precision precision;
    uint64_t paths; /* 0 if it did not run */
    /* The figure that used most of its tolerance, named "price" or "d price / d spot". */
    const char *worst;
    double difference, tolerance;
    size_t ill_conditioned; /* figures whose tolerance is mostly the oracle's own sensitivity */
    double compile_seconds, run_seconds;
} aj_backend_check;

/* The slope of an output over one bump of an input, on the same draws as its Greek. */
typedef struct aj_bump {
    double size;
    double slope;
    aj_estimate difference; /* the slope less the Greek, paired path by path */
    double allowance;       /* how much of that a bend in the payoff, or rounding, can explain */
} aj_bump;

typedef struct aj_greek_check {
    size_t output, input;
    aj_check_verdict verdict;
    const char *reason; /* "" if there is nothing to say */
    aj_estimate greek;
    size_t bump_count;
    size_t telling_bump; /* the one that the verdict rests on */
    int side;            /* 0 for central bumps; at the edge of a domain, 1 for up, -1 for down */
    double paths_to_settle; /* roughly, for an open verdict; 0 if more paths would not help */
    /* AJ_NOT_FOUND, or the input that had to move with this one, as in a symmetric matrix. Each
     * bump's slope is then net of that one's Greek. */
    size_t mirror;
    bool is_roundoff; /* see roundoff.h */
} aj_greek_check;

/* One gamma against second differences of the output's value, on the same draws. */
typedef struct aj_gamma_check {
    size_t output, by, input;
    aj_check_verdict verdict;
    bool is_roundoff;
    const char *reason; /* "" if there is nothing to say */
    aj_estimate gamma;
    const char *method; /* that gave the gamma */
    /* The difference that the verdict rests on, net of any mirrors' gammas; NaN if there is none.
     */
    aj_estimate second_difference;
    double by_step, input_step;
    double tolerance; /* how far from the gamma its bias, noise and rounding can put it */
} aj_gamma_check;

/* These give NULL past the last one. The oracle is backend 0, and bumps go from large to small. */
AJ_API const aj_check_info *aj_check_about(const aj_check *check);
AJ_API const aj_backend_check *aj_check_backend(const aj_check *check, size_t index);
AJ_API const aj_greek_check *aj_check_greek(const aj_check *check, size_t index);
AJ_API const aj_bump *aj_check_bump(const aj_check *check, size_t greek, size_t index);
AJ_API const aj_gamma_check *aj_check_gamma(const aj_check *check, size_t index);
/* Runs at doubling path counts, up to `timed_paths`, which show how the figures converge. */
AJ_API const aj_result *aj_check_convergence(const aj_check *check, size_t index);

/* One self-contained page with the tables, the plots and the record of the run. */
AJ_API char *aj_check_html(const aj_check *check, const char *title, aj_error *error);

#endif
