#include "risk/run/part.h"

#include "base/clock.h"
#include "base/wire.h"

#include <inttypes.h>
#include <xxhash.h>

/* Version 1 lacks the lowest and highest batch means, so its paths are not reviewed for tails. */
static const aj_envelope envelope = {"partial result", "\211AJP\r\n\032\n", 2};

/* ---- Which job a part belongs to: a digest per aspect, so a refusal can name the difference ----
 */

enum aspect { RELEASE, TAPE, BACKEND, PLAN, PATHS, DRAWS, INPUTS, ASPECTS };

static const char *const aspect_names[ASPECTS] = {
    [RELEASE] = "version of Adjoin",    [TAPE] = "tape",
    [BACKEND] = "backend or precision", [PLAN] = "choice of Greeks, jumps, mode or hoisting",
    [PATHS] = "number of paths",        [DRAWS] = "seed or sampler, or other draws",
    [INPUTS] = "set of input values",
};

static void describe_inputs(const aj_session *s, aj_text *to) {
    const aj_job *job = s->job;
    aj_put_u64(to, s->tally.figures);
    aj_put_f64(to, job->nudge);
    for (size_t i = 0; i < job->scenarios * s->kernel->plan.inputs; i++)
        aj_put_f64(to, job->inputs[i]);
    for (size_t t = 0; t < job->term_count; t++) {
        aj_put_u64(to, job->terms[t].contrast);
        aj_put_u64(to, s->term_figures[t]);
        aj_put_f64(to, job->terms[t].weight);
    }
}

static bool identify(const aj_session *s, uint64_t digests[ASPECTS], aj_error *error) {
    const aj_kernel *kernel = s->kernel;
    const aj_run_options *run = &s->job->options;
    char hash[AJ_HASH_SIZE];
    aj_tape_hash(kernel->recorded, hash);
    aj_text of[ASPECTS] = {0};
    aj_text_add(&of[RELEASE], AJ_VERSION);
    aj_text_add(&of[TAPE], hash);
    aj_text_printf(&of[BACKEND], "%s %d", kernel->info.backend, kernel->info.precision);
    aj_text_printf(&of[PLAN], "%d %d", kernel->options.mode, kernel->options.no_hoist);
    if (kernel->arcs)
        aj_put_u64(&of[PLAN], aj_tape_nodes(kernel->arcs->tape));
    aj_text_bytes(&of[PLAN], kernel->wanted, kernel->plan.inputs * sizeof *kernel->wanted);
    for (size_t o = 0; o < kernel->plan.outputs; o++)
        if (!kernel->has_greeks[o])
            aj_put_u64(&of[PLAN], o);
    aj_put_u64(&of[PATHS], run->paths);
    aj_put_u64(&of[PATHS], s->schedule.chunks);
    aj_text_printf(&of[DRAWS], "%" PRIu64 " %d %d", run->seed, run->sampler, run->factors);
    if (run->draws)
        aj_put_u64(&of[DRAWS],
                   XXH3_64bits(run->draws, run->paths * run->draw_columns * sizeof(double)));
    describe_inputs(s, &of[INPUTS]);
    bool ok = true;
    for (size_t a = 0; a < ASPECTS; a++) {
        ok &= !of[a].failed;
        digests[a] = XXH64(of[a].data, of[a].length, 0);
        aj_text_free(&of[a]);
    }
    return ok || aj_fail_memory(error);
}

/* ---- Writing ---- */

static void put_subtree(aj_text *out, const aj_subtree *subtree, size_t figures) {
    aj_put_u8(out, (uint8_t)subtree->level);
    aj_put_u64(out, subtree->index);
    aj_put_u64(out, subtree->samples);
    for (size_t f = 0; f < figures; f++) {
        aj_put_f64(out, subtree->moments[f].mean);
        aj_put_f64(out, subtree->moments[f].spread);
        aj_put_f64(out, subtree->moments[f].lowest);
        aj_put_f64(out, subtree->moments[f].highest);
    }
}

char *aj_session_run_part(aj_session *session, uint64_t first, uint64_t end, size_t *length,
                          aj_error *error) {
    uint64_t digests[ASPECTS], chunks = session->schedule.chunks;
    if (first > end || end > chunks) {
        aj_error_set(error, AJ_INVALID,
                     "the job has %" PRIu64 " chunks, and no range from %" PRIu64 " up to %" PRIu64,
                     chunks, first, end);
        return NULL;
    }
    if (!identify(session, digests, error) ||
        (first < end && !aj_session_run(session, first, end, error)))
        return NULL;
    aj_tally *tally = &session->tally;
    aj_text out = {0};
    aj_wire_begin(&out, &envelope);
    for (size_t a = 0; a < ASPECTS; a++)
        aj_put_u64(&out, digests[a]);
    aj_put_u32(&out, first < end ? (uint32_t)session->threads : 0);
    aj_put_f64(&out, aj_seconds() - session->start);
    aj_put_u32(&out, (uint32_t)tally->subtrees.count);
    for (size_t i = 0; i < tally->subtrees.count; i++) {
        put_subtree(&out, &tally->subtrees.items[i], tally->figures);
        free(tally->subtrees.items[i].moments);
    }
    tally->subtrees.count = 0;
    return aj_wire_seal(&out, length, error);
}

/* ---- Merging ---- */

typedef struct pool {
    aj_session *session;
    uint64_t digests[ASPECTS];
    AJ_VECTOR(aj_subtree) subtrees;
    uint64_t threads;
    double seconds; /* of the slowest part */
} pool;

static aj_moment get_moment(aj_reader *in) {
    aj_moment moment = {.mean = aj_get_f64(in)};
    moment.spread = aj_get_f64(in);
    moment.lowest = in->version > 1 ? aj_get_f64(in) : moment.mean;
    moment.highest = in->version > 1 ? aj_get_f64(in) : moment.mean;
    return moment;
}

/* False without memory. */
static bool get_subtree(aj_reader *in, pool *p) {
    const aj_session *s = p->session;
    aj_subtree subtree = {.level = aj_get_u8(in)};
    subtree.index = aj_get_u64(in);
    subtree.samples = aj_get_u64(in);
    bool sound = subtree.level < 64 && subtree.index < s->schedule.chunks >> subtree.level &&
                 subtree.samples >= 1 && subtree.samples <= s->schedule.samples;
    if (!aj_expect(in, sound, "it holds chunks that the job lacks"))
        return true;
    unsigned batch_level = s->tally.batch_level;
    subtree.batches = subtree.level > batch_level ? 1ULL << (subtree.level - batch_level) : 1;
    subtree.moments = malloc(s->tally.figures * sizeof *subtree.moments);
    for (size_t f = 0; subtree.moments && f < s->tally.figures; f++)
        subtree.moments[f] = get_moment(in);
    if (subtree.moments && aj_push(&p->subtrees, subtree))
        return true;
    free(subtree.moments);
    return false;
}

static bool read_part(pool *p, aj_part part, size_t number, aj_error *error) {
    char name[32];
    aj_format(name, sizeof name, "part %zu", number);
    aj_reader in;
    if (!aj_wire_open(&in, &envelope, name, part.bytes, part.length, error))
        return false;
    for (size_t a = 0; a < ASPECTS; a++)
        if (aj_get_u64(&in) != p->digests[a])
            return aj_fail(error, AJ_INVALID, "%s is from another job, with a different %s", name,
                           aspect_names[a]);
    p->threads += aj_get_u32(&in);
    p->seconds = fmax(p->seconds, aj_get_f64(&in));
    for (uint32_t left = aj_get_u32(&in); left && !in.fault; left--)
        if (!get_subtree(&in, p))
            return aj_fail_memory(error);
    return aj_expect(&in, in.at == in.end, "bytes are left over") ||
           aj_fail(error, AJ_INVALID, "%s is malformed: %s", name, in.fault);
}

static bool check_coverage(pool *p, aj_error *error) {
    aj_subtrees_sort(p->subtrees.items, p->subtrees.count);
    uint64_t next = 0, chunks = p->session->schedule.chunks;
    for (size_t i = 0; i <= p->subtrees.count; i++) {
        const aj_subtree *subtree = i < p->subtrees.count ? &p->subtrees.items[i] : NULL;
        uint64_t first = subtree ? subtree->index << subtree->level : chunks;
        if (first < next)
            return aj_fail(error, AJ_INVALID, "the parts overlap at chunk %" PRIu64, first);
        if (first > next)
            return aj_fail(error, AJ_INVALID,
                           "chunks %" PRIu64 " up to %" PRIu64 " are missing from the parts", next,
                           first);
        next += subtree ? 1ULL << subtree->level : 0;
    }
    return true;
}

bool aj_session_merge(aj_session *session, const aj_part *parts, size_t count, aj_error *error) {
    pool p = {.session = session};
    bool ok = identify(session, p.digests, error);
    for (size_t i = 0; ok && i < count; i++)
        ok = read_part(&p, parts[i], i, error);
    ok = ok && check_coverage(&p, error);
    for (size_t i = 0; i < p.subtrees.count; i++)
        if (ok)
            ok = aj_tally_add(&session->tally, p.subtrees.items[i]) || aj_fail_memory(error);
        else
            free(p.subtrees.items[i].moments);
    free(p.subtrees.items);
    session->threads = (int)aj_smaller(p.threads, INT32_MAX);
    session->start = fmin(session->start, aj_seconds() - p.seconds);
    return ok;
}
