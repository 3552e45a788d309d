/* Adjoin: record a valuation once, then replay it for the price and every Greek.
 *
 * These headers are the API reference. Throughout:
 *  - A call that can fail takes an `aj_error *` last (NULL is allowed) and returns NULL or false.
 *  - Each `_new` or other call that returns a handle has a `_free`, which accepts NULL.
 *  - A `const` pointer that a handle returns lives as long as the handle.
 *  - Option structs start from their `_defaults()`, so that later versions can add fields.
 *  - The library never prints, exits or aborts, and ignores the locale. */
#ifndef ADJOIN_ADJOIN_H
#define ADJOIN_ADJOIN_H

#include <adjoin/across.h>
#include <adjoin/arrays.h>
#include <adjoin/base.h>
#include <adjoin/check.h>
#include <adjoin/data.h>
#include <adjoin/dates.h>
#include <adjoin/explain.h>
#include <adjoin/market.h>
#include <adjoin/models.h>
#include <adjoin/op_check.h>
#include <adjoin/ops.h>
#include <adjoin/parts.h>
#include <adjoin/predicates.h>
#include <adjoin/record.h>
#include <adjoin/risk.h>
#include <adjoin/roundoff.h>
#include <adjoin/run.h>
#include <adjoin/save.h>
#include <adjoin/script.h>
#include <adjoin/solve.h>
#include <adjoin/standard.h>

#endif
