/* A session's tally as bytes: its complete subtrees, and what job they belong to. */
#ifndef AJ_RISK_RUN_PART_H
#define AJ_RISK_RUN_PART_H

#include "risk/run/session.h"

#include <adjoin/parts.h>

/* Runs chunks `first` up to `end`, and moves them from the tally into a part, from malloc. */
char *aj_session_run_part(aj_session *session, uint64_t first, uint64_t end, size_t *length,
                          aj_error *error);
/* Fills the empty tally from parts that hold every chunk of this job once. */
bool aj_session_merge(aj_session *session, const aj_part *parts, size_t count, aj_error *error);
/* Both, with an exchange between them: it fills the tally as running every chunk would. */
bool aj_session_share(aj_session *session, const aj_team *team, aj_error *error);

#endif
