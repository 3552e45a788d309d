#include "frontends/report/scale.h"

#include "frontends/report/page.h"

#include <adjoin/dates.h>
#include <math.h>

enum { TICKS = 5, DATE_TICKS = 3, LONGEST_NAME = 9 };

aj_scale aj_scale_new(aj_scale_kind kind, aj_pixels pixels) {
    return (aj_scale){kind, INFINITY, -INFINITY, .pixels = pixels};
}

aj_scale aj_scale_along(const aj_axis *axis, aj_pixels pixels) {
    return (aj_scale){AJ_POSITION_SCALE, INFINITY, -INFINITY, .pixels = pixels, axis};
}

static double place_of(const aj_scale *s, double value) {
    return s->kind == AJ_LOG_SCALE ? log10(value) : value;
}

void aj_scale_cover(aj_scale *s, double value) {
    double place = place_of(s, value);
    if (isfinite(place)) {
        s->low = fmin(s->low, place);
        s->high = fmax(s->high, place);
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

void aj_scale_choose_ticks(aj_scale *s) {
    bool is_linear = s->kind == AJ_LINEAR_SCALE;
    if (s->low > s->high)
        s->low = s->high = 0;
    bool is_one_value = s->high - s->low <= 1e-9 * fabs(s->high) + 1e-300;
    if (is_one_value) {
        double margin = fabs(s->high) > 1e-290 && is_linear ? fabs(s->high) / 10 : 1;
        s->low -= margin;
        s->high += margin;
    }
    double ticks = s->kind == AJ_DATE_SCALE ? DATE_TICKS : TICKS;
    s->step = round_step(s->high / ticks - s->low / ticks); /* high - low could overflow */
    s->step = is_linear ? s->step : ceil(s->step);
    s->low = floor(s->low / s->step + 1e-6) * s->step;
    s->high = ceil(s->high / s->step - 1e-6) * s->step;
}

static double pixel_of_place(const aj_scale *s, double place) {
    double share = (fmin(fmax(place, s->low), s->high) - s->low) / (s->high - s->low);
    return s->pixels.from + share * (s->pixels.to - s->pixels.from);
}

double aj_scale_pixel(const aj_scale *s, double value) {
    return pixel_of_place(s, place_of(s, value));
}

/* Cut short at a whole character. The last tick may lie past the axis's end. */
static void write_name(aj_text *page, const aj_axis *axis, size_t position) {
    const char *name = position < axis->length ? axis->labels[position].text : "";
    size_t length = 0;
    for (size_t characters = 0; name[length]; length++)
        if ((name[length] & 0xC0) != 0x80 && characters++ == LONGEST_NAME)
            break;
    char shown[LONGEST_NAME * sizeof(uint32_t) + sizeof "…"];
    aj_format(shown, sizeof shown, "%.*s%s", (int)length, name, name[length] ? "…" : "");
    aj_page_text(page, shown);
}

static aj_digits tick_label(const aj_scale *s, double place) {
    bool is_log = s->kind == AJ_LOG_SCALE;
    aj_digits label;
    if (s->kind == AJ_DATE_SCALE)
        aj_format(label.text, sizeof label.text, "%s",
                  aj_date_format(aj_fixed_date((int32_t)place)).text);
    else if (is_log && fabs(place) > 3)
        aj_format(label.text, sizeof label.text, "1e%.0f", place);
    else
        aj_format(label.text, sizeof label.text, "%.9g", is_log ? pow(10, place) : place);
    return label;
}

static void write_label(aj_text *page, const aj_scale *s, double place) {
    if (s->axis && s->axis->labels)
        write_name(page, s->axis, (size_t)place);
    else
        aj_text_add(page, tick_label(s, place).text);
    aj_text_add(page, "</text>\n");
}

void aj_scale_draw(aj_text *page, const aj_scale *s, bool is_x, aj_pixels across) {
    double count = round((s->high - s->low) / s->step);
    for (int i = 0; i <= count && i <= 2 * TICKS; i++) {
        double place = (round(s->low / s->step) + i) * s->step;
        double at = pixel_of_place(s, place);
        if (is_x)
            aj_text_printf(page,
                           "<path class=\"grid\" d=\"M%.1f %gV%g\"/>"
                           "<text x=\"%.1f\" y=\"%g\" text-anchor=\"middle\">",
                           at, across.to, across.from, at, across.from + 14);
        else
            aj_text_printf(page,
                           "<path class=\"grid\" d=\"M%g %.1fH%g\"/>"
                           "<text x=\"%g\" y=\"%.1f\" text-anchor=\"end\">",
                           across.from, at, across.to, across.from - 5, at + 3);
        write_label(page, s, place);
    }
}
