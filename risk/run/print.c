/* Following one path, in plain scalar code, to show what its tape prints. */
#include "risk/bumping.h"
#include "risk/run/options.h"
#include "risk/stages/stages.h"

static void draw_path(const aj_stream *stream, uint64_t path, double *draws) {
    if (stream->sampler == AJ_SOBOL)
        aj_stream_sample(stream, path % AJ_SCRAMBLES, path / AJ_SCRAMBLES, draws);
    else
        aj_stream_sample(stream, 0, stream->sampler == AJ_ANTITHETIC ? path / 2 : path, draws);
    if (stream->sampler == AJ_ANTITHETIC && path % 2)
        aj_stream_mirror(stream, 1, draws);
}

static double number_of(aj_value x, const double *values) {
    return x.tape ? values[x.node] : x.number;
}

static void write_pieces(const aj_tape *tape, const double *values, aj_text *text) {
    for (size_t i = 0; i < tape->printed.count; i++) {
        const aj_printed *piece = &tape->printed.items[i];
        if ((number_of(piece->guard.margin, values) > 0) == piece->guard.is_negated)
            continue;
        if (piece->text)
            aj_text_add(text, piece->text);
        else
            aj_text_printf(text, "%.12g", number_of(piece->value, values));
    }
}

/* `program` is the tape's, or its plain copy's. */
static bool follow(const aj_tape *tape, const aj_program *program, const aj_job *job, uint64_t path,
                   aj_text *text, aj_error *error) {
    aj_stream stream;
    if (!aj_stream_open(&stream, tape, &job->options, error))
        return false;
    double *draws = calloc(stream.count + tape->program.nodes.count + 1, sizeof *draws);
    bool ok = draws || aj_fail_memory(error);
    if (ok) {
        draw_path(&stream, path, draws);
        aj_program_evaluate(program, (aj_leaves){job->inputs, draws}, draws + stream.count);
        write_pieces(tape, draws + stream.count, text);
    }
    free(draws);
    aj_stream_close(&stream);
    return ok;
}

/* The inputs of the plain tape. NULL on failure. */
static double *settle(const aj_tape *tape, const aj_job *job, aj_error *error) {
    aj_compile_options options = aj_compile_defaults();
    options.paths = job->options.paths;
    options.greeks = (const char *const[]){NULL};
    aj_kernel *kernel = aj_compile(tape, &options, error);
    double *inputs = kernel ? aj_stages_settle(kernel, job, error) : NULL;
    aj_kernel_free(kernel);
    return inputs;
}

/* Stages that fail leave their values NaN, so that the path at fault can still be followed. The run
 * itself will say why. */
static bool follow_staged(const aj_tape *tape, const aj_job *job, uint64_t path, aj_text *text,
                          aj_error *error) {
    aj_error cause;
    double *inputs = settle(tape, job, &cause);
    if (!inputs)
        return aj_is_outside_domain(&cause) ? follow(tape, &tape->program, job, path, text, error)
                                            : aj_fail_as(error, &cause);
    aj_job settled = {job->options, inputs, .scenarios = 1};
    aj_tape *plain = aj_plain_tape(tape);
    bool ok =
        plain ? follow(tape, &plain->program, &settled, path, text, error) : aj_fail_memory(error);
    aj_tape_free(plain);
    free(inputs);
    return ok;
}

static bool show(const aj_tape *tape, const aj_run_options *options, uint64_t path, aj_text *text,
                 aj_error *error) {
    double *inputs = calloc(tape->inputs.count + 1, sizeof *inputs);
    aj_job job = {*options, inputs, .scenarios = 1};
    bool ok = (inputs || aj_fail_memory(error)) &&
              aj_bind_inputs(tape, options->inputs, options->input_count, inputs, error) &&
              (tape->is_staged ? follow_staged(tape, &job, path, text, error)
                               : follow(tape, &tape->program, &job, path, text, error));
    free(inputs);
    return ok;
}

static bool has_path(const aj_run_options *options, uint64_t path, aj_error *error) {
    return path < options->paths || !path ||
           aj_fail(error, AJ_INVALID,
                   "there is no path %llu to print: the run has %llu, counted from 0",
                   (unsigned long long)path, (unsigned long long)options->paths);
}

char *aj_print_path(const aj_tape *tape, const aj_run_options *given, uint64_t path,
                    aj_error *error) {
    aj_run_options options;
    aj_text text = {0};
    aj_text_add(&text, "");
    if (aj_tape_ok(tape, error) && aj_run_options_skim(&options, given, tape, error) &&
        has_path(&options, path, error) &&
        (!tape->printed.count || show(tape, &options, path, &text, error)))
        return aj_text_take(&text, error);
    aj_text_free(&text);
    return NULL;
}
