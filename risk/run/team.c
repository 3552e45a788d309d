/* Sharing a job among a team. An output that is not finite goes through the exchange like a part,
 * so every member fails as one whole run would, and callers that recover from it stay in step. */
#include "base/wire.h"
#include "risk/run/part.h"

static const aj_envelope not_finite = {"failed part", "\211AJF\r\n\032\n", 1};

static uint64_t share_start(uint64_t chunks, const aj_team *team, size_t rank) {
    return chunks / team->members * rank + aj_smaller(chunks % team->members, rank);
}

static char *run_share(aj_session *session, const aj_team *team, size_t *length, aj_error *error) {
    uint64_t chunks = session->schedule.chunks;
    aj_error cause;
    char *part = aj_session_run_part(session, share_start(chunks, team, team->rank),
                                     share_start(chunks, team, team->rank + 1), length, &cause);
    if (part)
        return part;
    if (cause.status != AJ_NOT_FINITE) {
        aj_fail_as(error, &cause);
        return NULL;
    }
    aj_text failure = {0};
    aj_wire_begin(&failure, &not_finite);
    aj_put_string(&failure, cause.message);
    return aj_wire_seal(&failure, length, error);
}

/* The lowest rank has the first paths. */
static bool all_finite(const aj_part *parts, size_t count, aj_error *error) {
    aj_reader in;
    for (size_t rank = 0; rank < count; rank++)
        if (aj_wire_open(&in, &not_finite, "", parts[rank].bytes, parts[rank].length, NULL))
            return aj_fail(error, AJ_NOT_FINITE, "%s", aj_get_string(&in));
    return true;
}

bool aj_session_share(aj_session *session, const aj_team *given, aj_error *error) {
    aj_team team = aj_team_defaults();
    if (!aj_options_read(&team, given, error))
        return false;
    if (team.rank >= team.members || !team.exchange)
        return aj_fail(error, AJ_INVALID, "a team needs an exchange, and a rank among its members");
    aj_part mine = {0}, *all = calloc(team.members, sizeof *all);
    if (!all)
        return aj_fail_memory(error);
    char *bytes = run_share(session, &team, &mine.length, error);
    mine.bytes = bytes;
    aj_error lost = {AJ_UNAVAILABLE, "the team could not exchange its parts"};
    bool ok = bytes && (team.exchange(mine, all, team.data, &lost) || aj_fail_as(error, &lost)) &&
              all_finite(all, team.members, error) &&
              aj_session_merge(session, all, team.members, error);
    free(bytes);
    free(all);
    return ok;
}
