/* One panel of the line: running its nodes, and judging what a rule makes of them. */
#ifndef AJ_RISK_EXPLAIN_PANEL_H
#define AJ_RISK_EXPLAIN_PANEL_H

#include "risk/explain/boundaries.h"
#include "risk/explain/integral.h"

/* The nodes of each rule begin with those of the one before, so the first is the midpoint. */
typedef enum aj_rule { AJ_MIDPOINT_RULE, AJ_GAUSS_RULE, AJ_KRONROD_RULE } aj_rule;
enum { AJ_MOST_NODES = 7 };

size_t aj_rule_nodes(aj_rule rule);
double aj_node_place(aj_stretch stretch, size_t node);

typedef struct aj_panel {
    aj_stretch stretch;
    const double *first, *last; /* the values at its ends: [output][group] */
} aj_panel;

/* The work on the panel in hand. */
typedef struct aj_quadrature {
    double *nodes;        /* [node][figure][group] */
    double *sums;         /* [Greek][group] */
    double *biases;       /* by Greek */
    aj_estimate *running; /* by Greek: the integral so far, with this panel */
} aj_quadrature;

/* Fills the rest of the work from its nodes, and says whether the rule is enough. */
bool aj_apply_rule(const aj_integral *integral, const aj_panel *panel, aj_rule rule,
                   const aj_quadrature *work);

#endif
