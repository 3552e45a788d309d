/* Self-contained HTML pages. Every string that these calls take is escaped, and stays text. */
#ifndef AJ_FRONTENDS_REPORT_PAGE_H
#define AJ_FRONTENDS_REPORT_PAGE_H

#include "base/text.h"

#include <adjoin/data.h>
#include <adjoin/risk.h>

void aj_page_open(aj_text *page, const char *kind, const char *title);
/* Hands the page over; NULL without memory. */
char *aj_page_close(aj_text *page, aj_error *error);

void aj_page_text(aj_text *page, const char *text);
/* `tag` is trusted, and may carry attributes: "td class=failed". */
AJ_PRINTF(3) void aj_page_element(aj_text *page, const char *tag, const char *format, ...);

/* Titles are separated by commas, and one that starts with '#' heads a column of numbers. */
void aj_page_table(aj_text *page, const char *titles);
void aj_page_row(aj_text *page);
void aj_page_table_end(aj_text *page);
/* A cell with `digits` significant digits, empty for NaN. */
void aj_page_number(aj_text *page, double number, int digits);
/* Two cells, with the digits that the error supports. */
void aj_page_estimate(aj_text *page, aj_estimate estimate);

void aj_page_warning(aj_text *page, const aj_warning *warning);
/* The kernel's warnings and the run's: those of the whole risk run, unless `risk` is NULL. */
void aj_page_warnings(aj_text *page, const aj_result *base, const aj_risk *risk);
/* Opens a table of what it takes to repeat a run. The caller may add facts, and ends it. */
void aj_page_record(aj_text *page, const char *heading, const aj_run_info *run);
AJ_PRINTF(3) void aj_page_fact(aj_text *page, const char *name, const char *format, ...);

/* ---- Plots, as inline SVG ---- */

typedef struct aj_point {
    double x, y;
    double reach; /* of the band on either side of y or, with `has_limit`, the limit itself */
} aj_point;

typedef struct aj_plot {
    const char *x_title, *y_title;
    const aj_point *points;
    size_t count;
    bool log_x, log_y, x_is_date;
    bool has_limit; /* drawn as a dashed line */
    bool is_alarming;
    const aj_axis *x_names; /* NULL, or the axis along which x is a position */
} aj_plot;

/* Plots go side by side between these two. */
void aj_page_gallery(aj_text *page);
void aj_page_gallery_end(aj_text *page);
/* Points that are not finite are left out. */
AJ_PRINTF(3) void aj_page_plot(aj_text *page, const aj_plot *plot, const char *caption, ...);

/* From left to right. */
void aj_sort_points(aj_point *points, size_t count);
/* Under the heading, a plot of each of the result's arrays of outputs; nothing if it has none. */
void aj_page_profiles(aj_text *page, const aj_result *result, const char *heading);

/* For a 95% band. */
static inline aj_point aj_banded(double x, aj_estimate y) {
    return (aj_point){x, y.value, y.error > 0 ? 1.96 * y.error : 0};
}

/* ---- Waterfalls ---- */

typedef struct aj_bar {
    const char *name;
    aj_estimate size;
} aj_bar;

/* Each bar begins where the one before it ends, but for the last, which is their total. */
AJ_PRINTF(4)
void aj_page_waterfall(aj_text *page, const aj_bar *bars, size_t count, const char *caption, ...);

/* ---- Heat maps ---- */

/* The last axis runs across, and each combination of the others has a row. */
typedef struct aj_heat_map {
    const aj_axis *axes;
    const char *const *titles; /* of the axes, or NULL */
    size_t axis_count;
    const aj_estimate *cells; /* row by row */
} aj_heat_map;

/* Heat maps go side by side after this, and up to aj_page_gallery_end. */
void aj_page_heat_maps(aj_text *page);
AJ_PRINTF(3) void aj_page_heat_map(aj_text *page, const aj_heat_map *map, const char *caption, ...);

/* The labels, or else the positions, of an element on each axis, as "[1Y][90]". */
void aj_spell_subscripts(aj_text *text, const aj_axis *axes, size_t axis_count, size_t element);

void aj_page_velement(aj_text *page, const char *tag, const char *format, va_list arguments);

#endif
