#include "risk/run/diagnose.h"

#include "engine/tape/origin.h"

#include <adjoin/ops.h>
#include <inttypes.h>

/* An op such as log1p checks nothing, and leaves its domain to a primitive's. */
static void describe_domain(const aj_tape *tape, aj_id id, aj_text *text) {
    const aj_node *node = &tape->program.nodes.items[id];
    const aj_site *site = &tape->sites.items[node->site];
    if (!aj_has_trait(node->op, AJ_RESTRICTED) || site->op == AJ_NONE || site->file != AJ_NONE)
        return;
    const aj_op *op = aj_ops_find(NULL, tape->strings.items[site->op], NULL);
    if (op && op->domain)
        aj_text_printf(text, ". The domain of %s is: %s", op->name, op->domain);
}

static bool check_path(const aj_tape *tape, aj_leaves leaves, double *values, const char *path,
                       aj_error *error) {
    aj_program_evaluate(&tape->program, leaves, values);
    for (size_t o = 0; o < tape->outputs.count; o++) {
        aj_id id = tape->program.results.items[o];
        if (isfinite(values[id]))
            continue;
        aj_id origin = aj_origin_of(&tape->program, values, id);
        aj_text message = {0};
        aj_describe_origin(tape, values, origin, &message);
        aj_text_printf(&message, " on %s, which makes the output '%s' %s", path,
                       tape->outputs.items[o], aj_spell_not_finite(values[id]));
        describe_domain(tape, origin, &message);
        aj_error_set(error, AJ_NOT_FINITE, "%s",
                     message.data ? message.data : "an output is not finite");
        aj_text_free(&message);
        return false;
    }
    return true;
}

bool aj_diagnose(const aj_tape *tape, const aj_stream *stream, const double *inputs, aj_chunk chunk,
                 aj_error *error) {
    double *draws = calloc(stream->count + tape->program.nodes.count + 1, sizeof *draws);
    if (!draws)
        return aj_fail_memory(error);
    uint64_t per_sample = aj_paths_per_sample(stream->sampler);
    bool finite = true;
    for (uint64_t path = chunk.first * per_sample;
         finite && path < (chunk.first + chunk.count) * per_sample; path++) {
        if (path % per_sample)
            aj_stream_mirror(stream, 1, draws);
        else
            aj_stream_sample(stream, chunk.scramble, path / per_sample, draws);
        char name[64];
        int length = aj_format(name, sizeof name, "path %" PRIu64, path);
        if (stream->sampler == AJ_SOBOL)
            aj_format(name + length, sizeof name - length, " of scramble %u", chunk.scramble);
        finite = check_path(tape, (aj_leaves){inputs, draws}, draws + stream->count, name, error);
    }
    free(draws);
    return finite;
}
