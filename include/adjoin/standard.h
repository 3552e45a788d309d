/* The standard ops, which docs/ops.md describes. These calls always mean the standard op, even
 * where a registry shadows its name. Each takes plain numbers too, and then needs no tape. */
#ifndef ADJOIN_STANDARD_H
#define ADJOIN_STANDARD_H

#include <adjoin/record.h>

AJ_API aj_value aj_relu(aj_value x);
AJ_API aj_value aj_sigmoid(aj_value x);
AJ_API aj_value aj_softplus(aj_value x);

#define aj_relu(x) aj_relu(AJ_VALUE(x))
#define aj_sigmoid(x) aj_sigmoid(AJ_VALUE(x))
#define aj_softplus(x) aj_softplus(AJ_VALUE(x))

#endif
