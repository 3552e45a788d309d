/* A file of draws, in whichever form it has. */
#include "frontends/market/draws.h"

#include "base/file.h"

static bool read_csv(aj_draws *draws, const char *path, aj_text *bytes, aj_error *error) {
    aj_text text = {0};
    bool ok = aj_sheet_decode(&text, path, bytes->data, bytes->length, error);
    aj_text_free(bytes);
    ok = ok && aj_draws_from_csv(draws, path, text.data, error);
    aj_text_free(&text);
    return ok;
}

static bool read_file(aj_draws *draws, const char *path, aj_error *error) {
    bool is_named_npy = aj_has_extension(path, ".npy");
    size_t limit = is_named_npy ? AJ_MAX_DRAWS_NPY_BYTES : AJ_MAX_DRAWS_CSV_BYTES;
    aj_text bytes = {0};
    bool ok = aj_file_read(path, limit, &bytes, error);
    if (ok && aj_is_npy(&bytes))
        ok = aj_draws_from_npy(draws, path, &bytes, error);
    else if (ok && is_named_npy)
        ok = aj_fail(error, AJ_INVALID, "%s is not a file that numpy.save wrote", path);
    else
        ok = ok && read_csv(draws, path, &bytes, error);
    aj_text_free(&bytes);
    return ok;
}

aj_draws *aj_draws_read(const char *path, aj_error *error) {
    aj_draws *draws = calloc(1, sizeof *draws);
    if ((draws || aj_fail_memory(error)) && read_file(draws, path ? path : "", error))
        return draws;
    aj_draws_free(draws);
    return NULL;
}

void aj_draws_free(aj_draws *draws) {
    if (draws)
        free(draws->values);
    free(draws);
}
