/* A line with its band or its limit, on linear or logarithmic axes. */
#include "frontends/report/page.h"

#include <math.h>

enum { WIDTH = 340, HEIGHT = 210, LEFT = 64, RIGHT = 322, TOP = 10, BOTTOM = 174 };
enum { TICKS = 5, MOST_MARKERS = 50 };

/* `low`, `high` and `step` are in powers of ten on a logarithmic axis. */
typedef struct axis {
    bool is_log;
    double low, high, step;
    double from, to; /* in pixels */
} axis;

static void cover(axis *a, double value) {
    double place = a->is_log ? log10(value) : value;
    if (isfinite(place)) {
        a->low = fmin(a->low, place);
        a->high = fmax(a->high, place);
    }
}

/* The next of 1, 2, 5 and 10 times a power of ten. */
static double round_step(double rough) {
    double unit = pow(10, floor(log10(rough)));
    if (rough > 5 * unit)
        return 10 * unit;
    if (rough > 2 * unit)
        return 5 * unit;
    return rough > unit ? 2 * unit : unit;
}

/* Widens the axis to ticks at round numbers. */
static void choose_ticks(axis *a) {
    if (a->low > a->high)
        a->low = a->high = 0;
    bool is_one_value = a->high - a->low <= 1e-9 * fabs(a->high) + 1e-300;
    if (is_one_value) {
        double margin = fabs(a->high) > 1e-290 && !a->is_log ? fabs(a->high) / 10 : 1;
        a->low -= margin;
        a->high += margin;
    }
    a->step = round_step(a->high / TICKS - a->low / TICKS); /* high - low could overflow */
    a->step = a->is_log ? ceil(a->step) : a->step;
    a->low = floor(a->low / a->step + 1e-6) * a->step;
    a->high = ceil(a->high / a->step - 1e-6) * a->step;
}

static double pixel_of_place(const axis *a, double place) {
    double share = (fmin(fmax(place, a->low), a->high) - a->low) / (a->high - a->low);
    return a->from + share * (a->to - a->from);
}

/* On a logarithmic axis, 0 sits on the edge. */
static double pixel(const axis *a, double value) {
    return pixel_of_place(a, a->is_log ? log10(value) : value);
}

static aj_digits tick_label(const axis *a, double place) {
    aj_digits label;
    if (a->is_log && fabs(place) > 3)
        aj_format(label.text, sizeof label.text, "1e%.0f", place);
    else
        aj_format(label.text, sizeof label.text, "%.9g", a->is_log ? pow(10, place) : place);
    return label;
}

static void draw_ticks(aj_text *page, const axis *a, bool is_x) {
    double count = round((a->high - a->low) / a->step);
    for (int i = 0; i <= count && i <= 2 * TICKS; i++) {
        double place = (round(a->low / a->step) + i) * a->step;
        double at = pixel_of_place(a, place);
        aj_digits label = tick_label(a, place);
        if (is_x)
            aj_text_printf(page,
                           "<path class=\"grid\" d=\"M%.1f %dV%d\"/>"
                           "<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">%s</text>\n",
                           at, TOP, BOTTOM, at, BOTTOM + 14, label.text);
        else
            aj_text_printf(page,
                           "<path class=\"grid\" d=\"M%d %.1fH%d\"/>"
                           "<text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">%s</text>\n",
                           LEFT, at, RIGHT, LEFT - 5, at + 3, label.text);
    }
}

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
static void trace(aj_text *page, const aj_plot *plot, const axis axes[2], curve which) {
    for (size_t i = 0; i < plot->count; i++) {
        aj_point p = plot->points[which == LOWER_EDGE ? plot->count - 1 - i : i];
        double y = height_of(p, which);
        if (isfinite(y))
            aj_text_printf(page, "%.1f,%.1f ", pixel(&axes[0], p.x), pixel(&axes[1], y));
    }
}

static void draw_data(aj_text *page, const aj_plot *plot, const axis axes[2]) {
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
                           pixel(&axes[0], plot->points[i].x), pixel(&axes[1], plot->points[i].y));
}

void aj_page_plot(aj_text *page, const aj_plot *plot, const char *caption, ...) {
    axis axes[2] = {{plot->log_x, INFINITY, -INFINITY, 0, LEFT, RIGHT},
                    {plot->log_y, INFINITY, -INFINITY, 0, BOTTOM, TOP}};
    for (size_t i = 0; i < plot->count; i++) {
        aj_point p = plot->points[i];
        cover(&axes[0], p.x);
        cover(&axes[1], plot->has_limit ? p.y : p.y - p.reach);
        cover(&axes[1], plot->has_limit ? p.reach : p.y + p.reach);
    }
    va_list arguments;
    va_start(arguments, caption);
    aj_text_add(page, "<figure>");
    aj_page_velement(page, "figcaption", caption, arguments);
    va_end(arguments);
    aj_text_printf(page, "<svg%s role=\"img\" viewBox=\"0 0 %d %d\">\n",
                   plot->is_alarming ? " class=\"alarming\"" : "", WIDTH, HEIGHT);
    for (int i = 0; i < 2; i++) {
        choose_ticks(&axes[i]);
        draw_ticks(page, &axes[i], i == 0);
    }
    draw_titles(page, plot);
    draw_data(page, plot, axes);
    aj_text_add(page, "</svg></figure>\n");
}

void aj_page_gallery(aj_text *page) { aj_text_add(page, "<div class=\"gallery\">\n"); }
void aj_page_gallery_end(aj_text *page) { aj_text_add(page, "</div>\n"); }
