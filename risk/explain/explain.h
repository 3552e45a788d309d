/* What the stages of an explain share. It has three waypoints: the first market on its own tape,
 * the start of the line, which is that market on the second tape and date, and the second market.
 */
#ifndef AJ_RISK_EXPLAIN_EXPLAIN_H
#define AJ_RISK_EXPLAIN_EXPLAIN_H

#include "risk/explain/integral.h"
#include "risk/explain/pairing.h"

#include <adjoin/explain.h>

enum aj_waypoint { AJ_FIRST_MARKET, AJ_START_OF_LINE, AJ_SECOND_MARKET, AJ_WAYPOINTS };

/* "in the first market", for messages. */
const char *aj_waypoint_name(enum aj_waypoint waypoint);

#define AJ_TODAY "today"

typedef struct aj_part_entry {
    aj_explained_part part;
    size_t first_element;
} aj_part_entry;

struct aj_explanation {
    aj_explain_info info;
    aj_result *results[AJ_WAYPOINTS];
    AJ_VECTOR(aj_explained_input) inputs;
    AJ_VECTOR(aj_explained_output) outputs;
    size_t *first_parts; /* by output */
    AJ_VECTOR(aj_part_entry) parts;
    AJ_VECTOR(aj_explained_part) elements;
    AJ_VECTOR(aj_warning) warnings;
    aj_warnings own_warnings;
    aj_arena arena;
};

/* What is needed only while explaining. */
typedef struct aj_explainer {
    aj_explanation *explanation;
    const aj_tape *from, *to;  /* the caller's */
    aj_kernel *first, *second; /* of those, or one kernel twice */
    aj_pairing paired_inputs, paired_outputs;
    double *inputs[AJ_WAYPOINTS]; /* the last two are adjacent */
    const double *means[AJ_WAYPOINTS];
    bool *goes_first; /* by input of the second tape: it moves in the part "today" */
    bool has_today;
    aj_paths paths;
    aj_integral integral;
    aj_concern unexplained;
    aj_arena arena;
} aj_explainer;

/* These fill the explanation once the integral is known, in this order. False without memory. */
bool aj_list_parts(aj_explainer *explainer);
bool aj_list_explain_warnings(aj_explainer *explainer);

#endif
