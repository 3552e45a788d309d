/* A line with its band or its limit, on linear or logarithmic axes. */
#include "frontends/report/page.h"
#include "frontends/report/scale.h"

#include <math.h>
#include <stdlib.h>

enum { WIDTH = 340, HEIGHT = 210, LEFT = 64, RIGHT = 312, TOP = 10, BOTTOM = 174 };
enum { MOST_MARKERS = 50 };

static void draw_titles(aj_text *page, const aj_plot *plot) {
    aj_text_printf(page, "<text x=\"%d\" y=\"%d\" text-anchor=\"middle\">", (LEFT + RIGHT) / 2,
                   HEIGHT - 6);
    aj_page_text(page, plot->x_title);
    aj_text_printf(page,
                   "</text><text transform=\"translate(9 %d) rotate(-90)\" "
                   "text-anchor=\"middle\">",
                   (TOP + BOTTOM) / 2);
    aj_page_text(page, plot->y_title);
    aj_text_add(page, "</text>\n");
}

typedef enum curve { LINE, LIMIT, UPPER_EDGE, LOWER_EDGE } curve;

static double height_of(aj_point p, curve which) {
    switch (which) {
    case LINE: return p.y;
    case LIMIT: return p.reach;
    case UPPER_EDGE: return p.y + p.reach;
    default: return p.y - p.reach;
    }
}

/* A band is one polygon, so its lower edge runs backwards. */
static void trace(aj_text *page, const aj_plot *plot, const aj_scale axes[2], curve which) {
    for (size_t i = 0; i < plot->count; i++) {
        aj_point p = plot->points[which == LOWER_EDGE ? plot->count - 1 - i : i];
        double y = height_of(p, which);
        if (isfinite(y))
            aj_text_printf(page, "%.1f,%.1f ", aj_scale_pixel(&axes[0], p.x),
                           aj_scale_pixel(&axes[1], y));
    }
}

static void draw_data(aj_text *page, const aj_plot *plot, const aj_scale axes[2]) {
    if (plot->has_limit) {
        aj_text_add(page, "<polyline class=\"limit\" points=\"");
        trace(page, plot, axes, LIMIT);
    } else {
        aj_text_add(page, "<polygon class=\"band\" points=\"");
        trace(page, plot, axes, UPPER_EDGE);
        trace(page, plot, axes, LOWER_EDGE);
    }
    aj_text_add(page, "\"/>\n<polyline class=\"line\" points=\"");
    trace(page, plot, axes, LINE);
    aj_text_add(page, "\"/>\n");
    for (size_t i = 0; plot->count <= MOST_MARKERS && i < plot->count; i++)
        if (isfinite(plot->points[i].y))
            aj_text_printf(page, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"2.2\"/>",
                           aj_scale_pixel(&axes[0], plot->points[i].x),
                           aj_scale_pixel(&axes[1], plot->points[i].y));
}

void aj_page_plot(aj_text *page, const aj_plot *plot, const char *caption, ...) {
    aj_scale_kind along = plot->x_is_date ? AJ_DATE_SCALE : AJ_LINEAR_SCALE;
    aj_scale axes[] = {
        aj_scale_new(plot->log_x ? AJ_LOG_SCALE : along, (aj_pixels){LEFT, RIGHT}),
        aj_scale_new(plot->log_y ? AJ_LOG_SCALE : AJ_LINEAR_SCALE, (aj_pixels){BOTTOM, TOP})};
    if (plot->x_names)
        axes[0] = aj_scale_along(plot->x_names, axes[0].pixels);
    for (size_t i = 0; i < plot->count; i++) {
        aj_point p = plot->points[i];
        aj_scale_cover(&axes[0], p.x);
        aj_scale_cover(&axes[1], plot->has_limit ? p.y : p.y - p.reach);
        aj_scale_cover(&axes[1], plot->has_limit ? p.reach : p.y + p.reach);
    }
    va_list arguments;
    va_start(arguments, caption);
    aj_text_add(page, "<figure>");
    aj_page_velement(page, "figcaption", caption, arguments);
    va_end(arguments);
    aj_text_printf(page, "<svg%s role=\"img\" viewBox=\"0 0 %d %d\">\n",
                   plot->is_alarming ? " class=\"alarming\"" : "", WIDTH, HEIGHT);
    for (int i = 0; i < 2; i++) {
        aj_scale_choose_ticks(&axes[i]);
        aj_scale_draw(page, &axes[i], i == 0, axes[1 - i].pixels);
    }
    draw_titles(page, plot);
    draw_data(page, plot, axes);
    aj_text_add(page, "</svg></figure>\n");
}

static int by_x(const void *left, const void *right) {
    const aj_point *a = left, *b = right;
    return (a->x > b->x) - (a->x < b->x);
}

void aj_sort_points(aj_point *points, size_t count) { qsort(points, count, sizeof *points, by_x); }

void aj_page_gallery(aj_text *page) { aj_text_add(page, "<div class=\"gallery\">\n"); }
void aj_page_gallery_end(aj_text *page) { aj_text_add(page, "</div>\n"); }
