/* --samples: a row for each path and a column for each output, as CSV or as NumPy's .npy. */
#include "base/file.h"
#include "frontends/cli/commands.h"

#include <errno.h>
#include <inttypes.h>

enum { MOST_SAMPLES = 500000000, NUMBERS_PER_WRITE = 1 << 15, NPY_HEADER_BYTES = 128 };

typedef struct samples {
    const aj_tape *tape;
    size_t paths, outputs;
    double *values; /* [output][path] */
    bool is_npy;
} samples;

static bool fits(uint64_t paths, const aj_tape *tape, aj_error *error) {
    size_t outputs = aj_tape_outputs(tape);
    return (double)paths * (double)outputs <= MOST_SAMPLES ||
           aj_fail(error, AJ_INVALID,
                   "--samples has a limit of %d numbers, and %" PRIu64
                   " paths of %zu output%s are more",
                   MOST_SAMPLES, paths, outputs, outputs == 1 ? "" : "s");
}

bool cli_may_save_samples(const cli_options *options, const aj_tape *tape, aj_error *error) {
    const char *path = options->samples;
    if (!path)
        return true;
    if (!aj_has_extension(path, ".csv") && !aj_has_extension(path, ".npy"))
        return aj_fail(error, AJ_INVALID, "--samples takes a .csv or .npy file, not '%s'", path);
    if (options->report && strcmp(path, options->report) == 0)
        return aj_fail(error, AJ_INVALID, "--samples and --report both name %s", path);
    return cli_may_write(options, path, error) &&
           (options->run.target_error > 0 || fits(options->run.paths, tape, error));
}

/* Version 1.0: the magic string, the length of a Python dict, and that dict padded with spaces. */
static void add_npy_header(const samples *s, aj_text *text) {
    static const char start[] = {'\223', 'N', 'U', 'M', 'P', 'Y', 1, 0, NPY_HEADER_BYTES - 10, 0};
    aj_text_bytes(text, start, sizeof start);
    aj_text_printf(text, "{'descr': '<f8', 'fortran_order': False, 'shape': (%zu, %zu), }",
                   s->paths, s->outputs);
    aj_text_printf(text, "%*s\n", (int)(NPY_HEADER_BYTES - 1 - text->length), "");
}

static void add_csv_header(const samples *s, aj_text *text) {
    for (size_t o = 0; o < s->outputs; o++) {
        cli_csv_text(text, aj_tape_output_name(s->tape, o));
        aj_text_add(text, o + 1 < s->outputs ? "," : "\n");
    }
}

static void add_row(const samples *s, size_t path, aj_text *text) {
    for (size_t o = 0; o < s->outputs; o++) {
        double value = s->values[o * s->paths + path];
        if (s->is_npy) {
            aj_text_bytes(text, &value, sizeof value);
            continue;
        }
        aj_text_add(text, aj_shortest(value).text);
        aj_text_bytes(text, o + 1 < s->outputs ? "," : "\n", 1);
    }
}

static bool flush(int file, aj_text *text) {
    size_t length = text->length;
    text->length = 0;
    if (text->failed)
        errno = ENOMEM;
    else if (!cli_progress(1, NULL))
        errno = EINTR;
    else
        return aj_write_all(file, text->data, length);
    return false;
}

static bool write_samples(int file, const void *context) {
    const samples *s = context;
    size_t rows_per_write = NUMBERS_PER_WRITE / s->outputs + 1;
    aj_text text = {0};
    (s->is_npy ? add_npy_header : add_csv_header)(s, &text);
    bool ok = true;
    for (size_t first = 0; ok && first < s->paths; first += rows_per_write) {
        for (size_t path = first; path < aj_smaller(first + rows_per_write, s->paths); path++)
            add_row(s, path, &text);
        ok = flush(file, &text);
    }
    aj_text_free(&text);
    return ok;
}

bool cli_save_samples(const cli_options *options, const aj_result *base, aj_error *error) {
    const aj_run_info *info = aj_result_about(base);
    const aj_tape *tape = aj_kernel_about(info->kernel)->tape;
    if (!fits(info->paths, tape, error))
        return false;
    aj_run_options run = options->run;
    run.paths = run.draw_rows = info->paths;
    run.target_error = 0;
    samples s = {tape, info->paths, aj_tape_outputs(tape),
                 .is_npy = aj_has_extension(options->samples, ".npy")};
    s.values = calloc(s.paths * s.outputs, sizeof *s.values);
    bool ok = (s.values || aj_fail_memory(error)) &&
              aj_run_samples(info->kernel, &run, s.values, error) &&
              aj_file_write_with(options->samples, write_samples, &s, 0666, error);
    cli_progress_erase();
    free(s.values);
    return ok;
}
