/* Names that differ only in how their labels are spelt, as "zero[12M]" and "zero[1y]" do. */
#ifndef AJ_RISK_RUN_SPELLING_H
#define AJ_RISK_RUN_SPELLING_H

#include "base/text.h"

/* Replaces `key` with text that is the same for all such names. NULL without memory. */
const char *aj_spelling_key(const char *name, aj_text *key);

#endif
