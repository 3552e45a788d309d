/* Warnings about a tape: its recorder's, the jumps that its Greeks miss, and a run's. */
#ifndef AJ_ENGINE_TAPE_WARNINGS_H
#define AJ_ENGINE_TAPE_WARNINGS_H

#include "engine/tape/tape.h"

#include <adjoin/run.h>

/* Starts zeroed. The warnings borrow from the tape. */
typedef struct aj_warnings {
    AJ_VECTOR(aj_warning) list;
    aj_arena arena;
} aj_warnings;

/* These add to the warnings, and are false without memory. */

bool aj_warn_of_notes(aj_warnings *warnings, const aj_tape *tape);
/* `jumps` are nodes of the tape, in order, that the Greeks by the `wanted` inputs miss. `why` ends
 * each message. */
bool aj_warn_of_jumps(aj_warnings *warnings, const aj_tape *tape, const aj_ids *jumps,
                      const bool *wanted, const char *why);

/* What a warning is about. Zero the fields that are not set. */
typedef struct aj_concern {
    const char *kind;
    const char *figures; /* "Greeks", say */
    aj_id site;
    aj_ids outputs, inputs; /* in any order, and perhaps repeated */
    bool failed;            /* for lack of memory */
} aj_concern;

/* Either may be AJ_NOT_FOUND. */
void aj_concern_add(aj_concern *concern, size_t output, size_t input);
/* "<site>: the <figures> of <outputs> by <inputs> <rest>", unless there is no output. It frees the
 * concern's lists. */
bool aj_warn_of(aj_warnings *warnings, const aj_tape *tape, aj_concern *concern, const char *rest);

/* Appends "a, b and 3 more". */
void aj_list_names(const aj_names *names, const size_t *numbers, size_t count, aj_text *message);

void aj_warnings_free(aj_warnings *warnings);

#endif
