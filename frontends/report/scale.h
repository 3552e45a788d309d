/* The scale of an axis: from figures to pixels, with ticks at round numbers. */
#ifndef AJ_FRONTENDS_REPORT_SCALE_H
#define AJ_FRONTENDS_REPORT_SCALE_H

#include "base/text.h"

#include <adjoin/arrays.h>

typedef enum aj_scale_kind {
    AJ_LINEAR_SCALE,
    AJ_LOG_SCALE,
    AJ_DATE_SCALE,
    AJ_POSITION_SCALE
} aj_scale_kind;

typedef struct aj_pixels {
    double from, to;
} aj_pixels;

/* `low`, `high` and `step` are in powers of ten on a logarithmic one. */
typedef struct aj_scale {
    aj_scale_kind kind;
    double low, high, step;
    aj_pixels pixels;
    const aj_axis *axis; /* whose positions they are, on a scale of those */
} aj_scale;

/* Make one, have it cover every figure, and then choose its ticks, which widens it to them. */
aj_scale aj_scale_new(aj_scale_kind kind, aj_pixels pixels);
/* Its ticks show the axis's labels, if it has any. */
aj_scale aj_scale_along(const aj_axis *axis, aj_pixels pixels);
void aj_scale_cover(aj_scale *scale, double value);
void aj_scale_choose_ticks(aj_scale *scale);

/* On a logarithmic scale, 0 sits on the edge. */
double aj_scale_pixel(const aj_scale *scale, double value);
/* The ticks' labels, and their lines over `across`. */
void aj_scale_draw(aj_text *page, const aj_scale *scale, bool is_x, aj_pixels across);

#endif
