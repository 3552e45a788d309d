/* Work on an op's arrays that is recorded once per tape, however often the op is called on them.
 * Without it, a tape would grow with an array's length times the steps that use it. */
#ifndef AJ_OPS_MEMO_H
#define AJ_OPS_MEMO_H

#include "engine/tape/tape.h"
#include "ops/family.h"

/* Records something from the arrays alone, and gives the values to remember, if any. */
typedef aj_memo (*aj_array_work)(aj_call *call, const aj_operand *arrays);

/* What `work` gives for these arrays. It runs only the first time that the tape meets them. Its
 * requirements are recorded again under each guard, until they have been under none. */
aj_memo aj_call_once(aj_call *call, aj_array_work work, const aj_operand *arrays, size_t count);
/* As aj_call_scratch, but it lasts as long as the memo that points to it. */
aj_value *aj_call_keep(aj_call *call, size_t count);

#endif
