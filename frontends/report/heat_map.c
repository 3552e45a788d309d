/* A table of figures, each shaded by its size: blue above 0 and red below. */
#include "base/rounding.h"
#include "frontends/report/page.h"

#include <math.h>

/* A map past either size is dense: its figures show only on hovering, and few of its labels do. */
enum { MOST_COLUMNS = 21, MOST_ROWS = 101, DENSE_LABELS = 10, DIGITS = 4 };

typedef struct drawing {
    const aj_heat_map *map;
    size_t rows, columns;
    bool is_dense;
    size_t row_step, column_step; /* from one label to the next */
    double lowest, highest, mean_error;
} drawing;

static drawing measure(const aj_heat_map *map) {
    drawing d = {map, 1, map->axes[map->axis_count - 1].length, .lowest = NAN, .highest = NAN};
    for (size_t a = 0; a + 1 < map->axis_count; a++)
        d.rows *= map->axes[a].length;
    d.is_dense = d.columns > MOST_COLUMNS || d.rows > MOST_ROWS;
    d.row_step = d.is_dense ? d.rows / DENSE_LABELS + 1 : 1;
    d.column_step = d.is_dense ? d.columns / DENSE_LABELS + 1 : 1;
    for (size_t cell = 0; cell < d.rows * d.columns; cell++) {
        d.lowest = fmin(d.lowest, map->cells[cell].value);
        d.highest = fmax(d.highest, map->cells[cell].value);
        d.mean_error += fmax(map->cells[cell].error, 0) / (double)(d.rows * d.columns);
    }
    return d;
}

/* "1Y", or "1Y, 90" for an element of two axes. */
static void add_labels(aj_text *page, const aj_axis *axes, size_t count, size_t element) {
    if (!count)
        return;
    const aj_axis *last = &axes[count - 1];
    add_labels(page, axes, count - 1, element / last->length);
    aj_text_add(page, count > 1 ? ", " : "");
    if (last->labels)
        aj_page_text(page, last->labels[element % last->length].text);
    else
        aj_text_printf(page, "%zu", element % last->length);
}

static size_t span_of(size_t at, size_t step, size_t count) {
    return count - at < step ? count - at : step;
}

static void add_header(aj_text *page, const drawing *d) {
    const aj_heat_map *map = d->map;
    size_t last = map->axis_count - 1;
    if (map->titles) {
        aj_text_printf(page, "<tr><th></th><th class=title colspan=%zu>", d->columns);
        aj_page_text(page, map->titles[last]);
        aj_text_add(page, "</th>\n");
    }
    aj_text_add(page, "<tr><th class=title>");
    for (size_t a = 0; map->titles && a < last; a++) {
        aj_text_add(page, a ? ", " : "");
        aj_page_text(page, map->titles[a]);
    }
    aj_text_add(page, "</th>");
    for (size_t c = 0; c < d->columns; c += d->column_step) {
        aj_text_printf(page, "<th colspan=%zu>", span_of(c, d->column_step, d->columns));
        add_labels(page, &map->axes[last], 1, c);
        aj_text_add(page, "</th>");
    }
}

static double largest_of(const drawing *d) { return fmax(fabs(d->lowest), fabs(d->highest)); }

static int decimals_for(double size, int digits) { return digits - 1 - (int)floor(log10(size)); }

/* Every cell has the same places, so that a column lines up: those that give the largest a few
 * digits, unless the errors support fewer. */
static aj_digits brief(const drawing *d, double value) {
    aj_digits digits;
    int decimals = largest_of(d) > 0 ? decimals_for(largest_of(d), DIGITS) : 0;
    if (isnormal(d->mean_error) && decimals_for(d->mean_error, 2) < decimals)
        decimals = decimals_for(d->mean_error, 2);
    if (decimals > 2 * DIGITS || decimals < -2 * DIGITS)
        aj_format(digits.text, sizeof digits.text, "%.3g", value);
    else if (fabs(value) < pow(10, decimals > 0 ? -decimals : 0) / 2)
        return (aj_digits){"0"};
    else
        aj_format(digits.text, sizeof digits.text, "%.*f", decimals > 0 ? decimals : 0, value);
    return digits;
}

static void add_cell(aj_text *page, const drawing *d, aj_estimate cell) {
    if (!isfinite(cell.value)) {
        aj_text_add(page, d->is_dense ? "<td title=\"n/a\"></td>" : "<td>n/a</td>");
        return;
    }
    double strength = cell.value ? fabs(cell.value) / largest_of(d) : 0;
    aj_rounded full = aj_round_to_error(cell.value, cell.error);
    aj_text_printf(page, "<td style=\"background:#%s%02x\" title=\"%s ± %s\">%s</td>",
                   cell.value < 0 ? "d2604f" : "3b7cc9", (unsigned)(190 * strength),
                   full.value.text, full.error.text, d->is_dense ? "" : brief(d, cell.value).text);
}

static void add_row(aj_text *page, const drawing *d, size_t row) {
    aj_text_add(page, "\n<tr>");
    if (row % d->row_step == 0) {
        aj_text_printf(page, "<th rowspan=%zu>", span_of(row, d->row_step, d->rows));
        add_labels(page, d->map->axes, d->map->axis_count - 1, row);
        aj_text_add(page, "</th>");
    }
    for (size_t c = 0; c < d->columns; c++)
        add_cell(page, d, d->map->cells[row * d->columns + c]);
}

void aj_page_heat_map(aj_text *page, const aj_heat_map *map, const char *caption, ...) {
    drawing d = measure(map);
    va_list arguments;
    va_start(arguments, caption);
    aj_text_add(page, "<figure>");
    aj_page_velement(page, "figcaption", caption, arguments);
    va_end(arguments);
    aj_text_printf(page, "<table class=\"heat%s\">\n", d.is_dense ? " dense" : "");
    add_header(page, &d);
    for (size_t row = 0; row < d.rows; row++)
        add_row(page, &d, row);
    aj_text_add(page, "\n</table>");
    if (d.is_dense)
        aj_page_element(page, "p class=note", "From %.4g to %.4g.", d.lowest, d.highest);
    aj_text_add(page, "</figure>\n");
}

void aj_page_heat_maps(aj_text *page) { aj_text_add(page, "<div class=\"maps\">\n"); }
