/* Following one path, in plain scalar code, to show what its tape prints. */
#include "risk/run/job.h"
#include "risk/run/options.h"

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

static bool follow(const aj_tape *tape, const aj_run_options *options, uint64_t path, aj_text *text,
                   aj_error *error) {
    aj_stream stream;
    if (!aj_stream_open(&stream, tape, options, error))
        return false;
    size_t inputs = tape->inputs.count, leaves = inputs + stream.count;
    double *numbers = calloc(leaves + tape->program.nodes.count + 1, sizeof *numbers);
    bool ok = (numbers || aj_fail_memory(error)) &&
              aj_bind_inputs(tape, options->inputs, options->input_count, numbers, error);
    if (ok) {
        draw_path(&stream, path, numbers + inputs);
        aj_program_evaluate(&tape->program, (aj_leaves){numbers, numbers + inputs},
                            numbers + leaves);
        write_pieces(tape, numbers + leaves, text);
    }
    free(numbers);
    aj_stream_close(&stream);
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
        (!tape->printed.count || follow(tape, &options, path, &text, error)))
        return aj_text_take(&text, error);
    aj_text_free(&text);
    return NULL;
}
