/* An array of outputs as a line with its band, such as an exposure by date. */
#include "base/memory.h"
#include "frontends/report/page.h"

#include <math.h>

enum { MOST_PLOTS = 24, MOST_PER_ARRAY = 6, MOST_POINTS = 10000 };

/* One line through an array: along one axis, at one place on each of the others. */
typedef struct profile {
    const aj_array_info *array;
    size_t axis;
    size_t first, stride; /* among the array's elements */
} profile;

/* That which all its labels have. A mixture is text. */
static aj_label_kind kind_of(const aj_axis *axis) {
    for (size_t n = 0; axis->labels && n < axis->length; n++)
        if (axis->labels[n].kind != axis->labels->kind)
            return AJ_TEXT_LABEL;
    return axis->labels ? axis->labels->kind : AJ_TEXT_LABEL;
}

static bool is_time(const aj_axis *axis) {
    return kind_of(axis) == AJ_DATE_LABEL || kind_of(axis) == AJ_TENOR_LABEL;
}

/* The first axis of time, or else the longest. */
static size_t choose_axis(const aj_array_info *array) {
    size_t longest = 0;
    for (size_t a = 0; a < array->axis_count; a++) {
        if (is_time(&array->axes[a]) && array->axes[a].length > 1)
            return a;
        longest = array->axes[a].length >= array->axes[longest].length ? a : longest;
    }
    return longest;
}

static double place_of(const aj_axis *axis, aj_label_kind kind, size_t n) {
    aj_date date;
    aj_tenor tenor;
    switch (kind) {
    case AJ_NUMBER_LABEL: return aj_parse_number(axis->labels[n].text, NULL);
    case AJ_DATE_LABEL:
        return aj_date_parse(axis->labels[n].text, &date, NULL) ? (double)date.day : NAN;
    case AJ_TENOR_LABEL:
        return aj_tenor_parse(axis->labels[n].text, &tenor, NULL) ? aj_tenor_years(tenor) : NAN;
    default: return (double)n;
    }
}

static const char *title_of(const aj_axis *axis) {
    static const char *const titles[] = {[AJ_TEXT_LABEL] = "",
                                         [AJ_NUMBER_LABEL] = "",
                                         [AJ_DATE_LABEL] = "date",
                                         [AJ_TENOR_LABEL] = "years"};
    return axis->labels ? titles[kind_of(axis)] : "position";
}

/* The array's name, and its subscripts on the other axes. */
static void name_profile(const profile *p, size_t number, aj_text *name) {
    aj_axis others[AJ_MAX_AXES];
    size_t count = 0;
    for (size_t a = 0; a < p->array->axis_count; a++)
        if (a != p->axis)
            others[count++] = p->array->axes[a];
    aj_text_printf(name, "%s%s", p->array->name, count ? " at " : "");
    aj_spell_subscripts(name, others, count, number);
}

static void plot_profile(aj_text *page, const aj_result *result, const profile *p, size_t number) {
    const aj_axis *axis = &p->array->axes[p->axis];
    aj_label_kind kind = kind_of(axis);
    aj_point *points = calloc(axis->length, sizeof *points);
    aj_text name = {0};
    name_profile(p, number, &name);
    page->failed |= !points || name.failed;
    for (size_t n = 0; points && n < axis->length; n++) {
        size_t output = p->array->elements[p->first + n * p->stride];
        points[n] = aj_banded(place_of(axis, kind, n), aj_result_value_at(result, output));
    }
    if (points && !name.failed) {
        aj_sort_points(points, axis->length);
        aj_plot plot = {title_of(axis),
                        "",
                        points,
                        axis->length,
                        .x_is_date = kind == AJ_DATE_LABEL,
                        .x_names = kind == AJ_TEXT_LABEL ? axis : NULL};
        aj_page_plot(page, &plot, "%s", name.data);
    }
    aj_text_free(&name);
    free(points);
}

static size_t count_profiles(const aj_array_info *array) {
    size_t length = array->axes[choose_axis(array)].length;
    return length < 2 || length > MOST_POINTS ? 0 : array->count / length;
}

static void plot_array(aj_text *page, const aj_result *result, const aj_array_info *array,
                       size_t count) {
    profile p = {array, choose_axis(array), .stride = 1};
    for (size_t a = p.axis + 1; a < array->axis_count; a++)
        p.stride *= array->axes[a].length;
    for (size_t number = 0; number < count; number++) {
        p.first = number / p.stride * p.stride * array->axes[p.axis].length + number % p.stride;
        plot_profile(page, result, &p, number);
    }
}

static void plot_arrays(aj_text *page, const aj_result *result, const aj_arrays *arrays,
                        size_t all) {
    const aj_array_info *array;
    size_t shown = 0;
    aj_page_gallery(page);
    for (size_t a = 0; (array = aj_arrays_at(arrays, a)); a++) {
        size_t count =
            aj_smaller(count_profiles(array), aj_smaller(MOST_PER_ARRAY, MOST_PLOTS - shown));
        plot_array(page, result, array, count);
        shown += count;
    }
    aj_page_gallery_end(page);
    if (shown < all)
        aj_page_element(page, "p class=note", "These are %zu of the %zu profiles.", shown, all);
}

void aj_page_profiles(aj_text *page, const aj_result *result, const char *heading) {
    const aj_tape *tape = aj_kernel_about(aj_result_about(result)->kernel)->tape;
    aj_arrays *arrays = aj_tape_arrays(tape, AJ_OUTPUT_ARRAYS, NULL);
    const aj_array_info *array;
    size_t all = 0;
    for (size_t a = 0; arrays && (array = aj_arrays_at(arrays, a)); a++)
        all += count_profiles(array);
    if (all) {
        aj_page_element(page, "h2", "%s", heading);
        plot_arrays(page, result, arrays, all);
    }
    page->failed |= !arrays;
    aj_arrays_free(arrays);
}
