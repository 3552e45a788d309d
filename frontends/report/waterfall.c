/* Bars that lead from 0 to a total, a row for each, with 95% whiskers. */
#include "base/rounding.h"
#include "base/unicode.h"
#include "frontends/report/page.h"
#include "frontends/report/scale.h"

#include <math.h>

enum { WIDTH = 820, LEFT = 190, RIGHT = 650, ROW = 26, BAR = 16, FOOT = 22 };
enum { MOST_CHARACTERS = 26 }; /* of a name */

/* Where a bar begins and ends. One that is not finite has no length. */
typedef struct extent {
    double from, to;
} extent;

static extent next_extent(extent before, const aj_bar *bar, bool is_total) {
    double from = is_total ? 0 : before.to;
    return (extent){from, from + (isfinite(bar->size.value) ? bar->size.value : 0)};
}

static aj_scale choose_scale(const aj_bar *bars, size_t count) {
    aj_scale scale = aj_scale_new(AJ_LINEAR_SCALE, (aj_pixels){LEFT, RIGHT});
    aj_scale_cover(&scale, 0);
    extent at = {0};
    for (size_t i = 0; i < count; i++) {
        at = next_extent(at, &bars[i], i + 1 == count);
        double reach = aj_banded(0, bars[i].size).reach;
        aj_scale_cover(&scale, at.to - reach);
        aj_scale_cover(&scale, at.to + reach);
    }
    aj_scale_choose_ticks(&scale);
    return scale;
}

static void draw_name(aj_text *page, const char *name, double y) {
    size_t length = 0;
    for (size_t characters = 0; name[length]; length++)
        if (!aj_continues_character(name[length]) && ++characters > MOST_CHARACTERS)
            break;
    char tag[64];
    aj_format(tag, sizeof tag, "text x=\"%d\" y=\"%g\" text-anchor=\"end\"", LEFT - 12, y + 4);
    aj_page_element(page, tag, "%.*s%s", (int)length, name, name[length] ? "…" : "");
}

static void draw_bar(aj_text *page, const aj_scale *scale, const aj_bar *bar, extent at, double y,
                     bool is_total) {
    double from = aj_scale_pixel(scale, at.from), to = aj_scale_pixel(scale, at.to);
    double reach = aj_banded(0, bar->size).reach;
    const char *kind = at.to < at.from ? "loss" : "gain";
    aj_text_printf(page, "<rect class=\"%s\" x=\"%.1f\" y=\"%g\" width=\"%.1f\" height=\"%d\"/>",
                   is_total ? "total" : kind, fmin(from, to), y - BAR / 2.0,
                   fmax(fabs(to - from), 1), BAR);
    aj_text_printf(page, "<path class=\"whisker\" d=\"M%.1f %gH%.1f\"/>",
                   aj_scale_pixel(scale, at.to - reach), y, aj_scale_pixel(scale, at.to + reach));
    if (!is_total)
        aj_text_printf(page, "<path class=\"limit\" d=\"M%.1f %gv%d\"/>", to, y + BAR / 2.0,
                       ROW - BAR);
    aj_rounded size = aj_round_to_error(bar->size.value, fmax(bar->size.error, 1e-5 * scale->step));
    aj_text_printf(page, "<text x=\"%d\" y=\"%g\" text-anchor=\"end\">%s</text>", WIDTH - 50, y + 4,
                   size.value.text);
    draw_name(page, bar->name, y);
}

void aj_page_waterfall(aj_text *page, const aj_bar *bars, size_t count, const char *caption, ...) {
    aj_scale scale = choose_scale(bars, count);
    double bottom = ROW * (double)count;
    va_list arguments;
    va_start(arguments, caption);
    aj_text_add(page, "<figure class=\"waterfall\">");
    aj_page_velement(page, "figcaption", caption, arguments);
    va_end(arguments);
    aj_text_printf(page, "<svg role=\"img\" viewBox=\"0 0 %d %g\">\n", WIDTH, bottom + FOOT);
    aj_scale_draw(page, &scale, true, (aj_pixels){bottom, 0});
    extent at = {0};
    for (size_t i = 0; i < count; i++) {
        at = next_extent(at, &bars[i], i + 1 == count);
        draw_bar(page, &scale, &bars[i], at, ROW * ((double)i + 0.5), i + 1 == count);
    }
    aj_text_add(page, "</svg></figure>\n");
}
