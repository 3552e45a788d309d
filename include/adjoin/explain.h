/* P&L explain: the change in each output between two markets, split among the inputs by integrating
 * each Greek along the straight line between them. docs/explain.md describes the method. */
#ifndef ADJOIN_EXPLAIN_H
#define ADJOIN_EXPLAIN_H

#include <adjoin/run.h>

typedef struct aj_explanation aj_explanation;

typedef struct aj_explain_options {
    size_t size;
    const aj_compile_options *compile; /* NULL is the defaults, here and below */
    const aj_run_options *run;         /* its inputs hold in both markets */
    /* Inputs that differ from those, or from a tape's own, in one market. */
    const aj_binding *from_inputs;
    size_t from_input_count;
    const aj_binding *to_inputs;
    size_t to_input_count;
} aj_explain_options;

static inline aj_explain_options aj_explain_defaults(void) {
    aj_explain_options options;
    memset(&options, 0, sizeof options);
    options.size = sizeof options;
    return options;
}

/* The tapes are one valuation, recorded under each market, and may be the same tape. Their inputs
 * and outputs are matched by name. What differs between the tapes or their date inputs comes first,
 * as the part "today". */
AJ_API aj_explanation *aj_explain(const aj_tape *from, const aj_tape *to,
                                  const aj_explain_options *options, aj_error *error);
AJ_API void aj_explanation_free(aj_explanation *explanation);

/* Only the library makes the structs below, so they may grow. */

typedef struct aj_explain_info {
    const aj_result *from, *to; /* the runs at the two ends, of which the second has Greeks */
    size_t runs;                /* on the line, its ends included */
    double compile_seconds, run_seconds;
} aj_explain_info;

typedef struct aj_explained_input {
    const char *name;
    double from, to; /* NaN in a market that lacks it */
    bool is_date;
} aj_explained_input;

/* The parts and `unexplained` add up to `change`. An output that one tape lacks is 0 there. */
typedef struct aj_explained_output {
    const char *name;
    aj_estimate from, to, change, unexplained;
    size_t part_count;
    bool is_split; /* false if the options give it no Greeks, so that all but "today" is unexplained
                    */
} aj_explained_output;

/* "today", an input that the output depends on, or an array of them. The error covers the
 * quadrature as well as the noise. Both are NaN if a Greek is not finite along the line. */
typedef struct aj_explained_part {
    const char *name;
    aj_estimate estimate;
    size_t input; /* AJ_NOT_FOUND for "today" and for an array */
    size_t element_count;
} aj_explained_part;

AJ_API const aj_explain_info *aj_explain_about(const aj_explanation *explanation);

/* Each of these is NULL past the last one. Inputs and outputs have their numbers on the tape `to`,
 * here and in warnings, and those that only `from` has follow. */
AJ_API const aj_explained_input *aj_explain_input(const aj_explanation *explanation, size_t input);
AJ_API const aj_explained_output *aj_explain_output(const aj_explanation *explanation,
                                                    size_t output);
AJ_API const aj_explained_part *aj_explain_part(const aj_explanation *explanation, size_t output,
                                                size_t part);
AJ_API const aj_explained_part *aj_explain_element(const aj_explanation *explanation, size_t output,
                                                   size_t part, size_t element);
/* Those of the kernels and the runs, once each, and the kinds "unmatched" and "unexplained". */
AJ_API const aj_warning *aj_explain_warning(const aj_explanation *explanation, size_t index);

/* One self-contained page, with a waterfall for each output. */
AJ_API char *aj_explain_html(const aj_explanation *explanation, const char *title, aj_error *error);

#endif
