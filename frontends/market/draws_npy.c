/* NumPy's .npy: a magic string, a version, the length of a header, the header as a Python dict, and
 * then the elements. */
#include "frontends/market/draws.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "elements are used as they lie");

static const char MAGIC[] = "\223NUMPY";
enum { MAGIC_BYTES = sizeof MAGIC - 1, LONGEST_HEADER = 1024, TILE = 64 };

typedef struct npy {
    char header[LONGEST_HEADER + 1];
    size_t start; /* of the elements */
    size_t element_bytes;
    bool is_by_column;
    size_t axes, shape[2];
} npy;

bool aj_is_npy(const aj_text *bytes) {
    return bytes->length >= MAGIC_BYTES && memcmp(bytes->data, MAGIC, MAGIC_BYTES) == 0;
}

/* Version 1 gives its length in two bytes, and later ones in four. */
static bool find_header(npy *file, const aj_text *bytes) {
    if (bytes->length < MAGIC_BYTES + 6)
        return false;
    size_t width = bytes->data[MAGIC_BYTES] == 1 ? 2 : 4, length = 0, at = MAGIC_BYTES + 2;
    memcpy(&length, bytes->data + at, width);
    file->start = at + width + length;
    if (length > LONGEST_HEADER || file->start > bytes->length)
        return false;
    memcpy(file->header, bytes->data + at + width, length);
    return true;
}

/* Where the key's value starts, or "". */
static const char *value_of(const npy *file, const char *quoted_key) {
    const char *key = strstr(file->header, quoted_key);
    if (!key)
        return strchr(file->header, '\0');
    key += strlen(quoted_key);
    return key + strspn(key, ": ");
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

static bool read_shape(npy *file) {
    const char *at = value_of(file, "'shape'");
    if (*at++ != '(')
        return false;
    file->shape[1] = 1;
    for (char *end; *at >= '0' && *at <= '9'; at = end + strspn(end, ", "), file->axes++) {
        size_t length = strtoull(at, &end, 10);
        if (file->axes < AJ_COUNT(file->shape))
            file->shape[file->axes] = length;
    }
    return *at == ')';
}

static bool read_header(npy *file, const char *name, const aj_text *bytes, aj_error *error) {
    if (!find_header(file, bytes) || !read_shape(file))
        return aj_fail(error, AJ_INVALID, "%s is damaged: its header cannot be read", name);
    const char *type = value_of(file, "'descr'");
    file->element_bytes = starts_with(type, "'<f8'") ? 8 : starts_with(type, "'<f4'") ? 4 : 0;
    file->is_by_column = starts_with(value_of(file, "'fortran_order'"), "True");
    if (!file->element_bytes)
        return aj_fail(
            error, AJ_INVALID,
            "%s holds neither little-endian float64 nor float32; save it with astype(float)", name);
    if (file->axes != 1 && file->axes != 2)
        return aj_fail(error, AJ_INVALID,
                       "%s has %zu axes, and draws have two: a row for each path, and a column for "
                       "each draw in the order recorded",
                       name, file->axes);
    double stated = (double)file->shape[0] * (double)file->shape[1] * (double)file->element_bytes;
    return stated == (double)(bytes->length - file->start) ||
           aj_fail(error, AJ_INVALID, "%s is damaged: its shape needs %.0f bytes, and it has %zu",
                   name, stated, bytes->length - file->start);
}

static double element_at(const npy *file, const char *elements, size_t row, size_t column) {
    size_t place =
        file->is_by_column ? column * file->shape[0] + row : row * file->shape[1] + column;
    double wide;
    float narrow;
    if (file->element_bytes == sizeof wide) {
        memcpy(&wide, elements + place * sizeof wide, sizeof wide);
        return wide;
    }
    memcpy(&narrow, elements + place * sizeof narrow, sizeof narrow);
    return narrow;
}

/* A few rows at a time, so that either order is read from the cache. */
static void convert(const npy *file, const char *elements, aj_draws *draws) {
    for (size_t first = 0; first < draws->rows; first += TILE)
        for (size_t column = 0; column < draws->columns; column++)
            for (size_t row = first; row < aj_smaller(first + TILE, draws->rows); row++)
                draws->values[row * draws->columns + column] =
                    element_at(file, elements, row, column);
}

bool aj_draws_from_npy(aj_draws *draws, const char *name, aj_text *bytes, aj_error *error) {
    npy file = {0};
    if (!read_header(&file, name, bytes, error))
        return false;
    if (!file.shape[0] || !file.shape[1])
        return aj_fail(error, AJ_INVALID, "%s is empty: it holds no draws", name);
    *draws = (aj_draws){NULL, file.shape[0], file.shape[1]};
    size_t size = draws->rows * draws->columns * sizeof *draws->values;
    if (file.element_bytes == sizeof(double) && !file.is_by_column) {
        draws->values = memmove(bytes->data, bytes->data + file.start, size);
        *bytes = (aj_text){0};
        return true;
    }
    draws->values = malloc(size);
    if (!draws->values)
        return aj_fail_memory(error);
    convert(&file, bytes->data + file.start, draws);
    return true;
}
