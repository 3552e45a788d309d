/* An explain as one HTML page. */
#include "base/memory.h"
#include "base/rounding.h"
#include "frontends/report/page.h"

#include <adjoin/explain.h>
#include <math.h>

enum { MOST_OUTPUTS = 12, MOST_BARS = 16, MOST_ROWS = 500 };

/* An output or a part, and how far it deserves to be shown. */
typedef struct ranked {
    size_t number;
    bool leads;
    double size;
} ranked;

typedef AJ_VECTOR(ranked) ranking;

static int by_number(const void *left, const void *right) {
    const ranked *a = left, *b = right;
    return (a->number > b->number) - (a->number < b->number);
}

static int by_rank(const void *left, const void *right) {
    const ranked *a = left, *b = right;
    if (a->leads != b->leads)
        return a->leads ? -1 : 1;
    return a->size != b->size ? (a->size < b->size ? 1 : -1) : by_number(left, right);
}

static double size_of(aj_estimate figure) {
    return isnan(figure.value) ? INFINITY : fabs(figure.value);
}

static bool is_zero(aj_estimate figure) { return figure.value == 0 && figure.error == 0; }

/* Puts the best `most` first, in their own order, and says how many those are. */
static size_t choose(ranking *list, size_t most) {
    size_t count = aj_smaller(list->count, most);
    if (count) {
        qsort(list->items, list->count, sizeof *list->items, by_rank);
        qsort(list->items, count, sizeof *list->items, by_number);
    }
    return count;
}

/* ---- One output ---- */

static void add_waterfall(aj_text *page, const aj_explanation *explanation, size_t output) {
    const aj_explained_output *whole = aj_explain_output(explanation, output);
    const aj_explained_part *part;
    ranking parts = {0};
    for (size_t p = 0; (part = aj_explain_part(explanation, output, p)); p++)
        if (!is_zero(part->estimate))
            page->failed |= !aj_push(&parts, (ranked){p, .size = size_of(part->estimate)});
    aj_bar bars[MOST_BARS + 3], others = {"the other parts", {0, NAN}};
    size_t count = choose(&parts, MOST_BARS);
    for (size_t i = 0; i < parts.count; i++) {
        part = aj_explain_part(explanation, output, parts.items[i].number);
        if (i < count)
            bars[i] = (aj_bar){part->name, part->estimate};
        else
            others.size.value += part->estimate.value;
    }
    if (parts.count > count)
        bars[count++] = others;
    bars[count++] = (aj_bar){"unexplained", whole->unexplained};
    bars[count++] = (aj_bar){"change", whole->change};
    aj_page_waterfall(page, bars, count, "From %s to %s",
                      aj_round_to_error(whole->from.value, whole->from.error).value.text,
                      aj_round_to_error(whole->to.value, whole->to.error).value.text);
    free(parts.items);
}

/* Counts the row whether or not there is room for it. */
static void add_part_row(aj_text *page, const aj_explanation *explanation,
                         const aj_explained_part *part, bool is_element, size_t *rows) {
    if (is_zero(part->estimate) || ++*rows > MOST_ROWS)
        return;
    const aj_explained_input *input = aj_explain_input(explanation, part->input);
    aj_page_row(page);
    aj_page_element(page, is_element ? "td class=element" : "td", "%s", part->name);
    aj_page_number(page, input ? input->from : NAN, 15);
    aj_page_number(page, input ? input->to : NAN, 15);
    aj_page_estimate(page, part->estimate);
}

static void add_parts(aj_text *page, const aj_explanation *explanation, size_t output) {
    const aj_explained_part *part, *element;
    size_t rows = 0;
    aj_page_table(page, "part,#from,#to,#change,#±");
    for (size_t p = 0; (part = aj_explain_part(explanation, output, p)); p++) {
        add_part_row(page, explanation, part, false, &rows);
        for (size_t n = 0; (element = aj_explain_element(explanation, output, p, n)); n++)
            add_part_row(page, explanation, element, true, &rows);
    }
    aj_page_table_end(page);
    if (rows > MOST_ROWS)
        aj_page_element(page, "p class=note", "%zu more rows are left out.", rows - MOST_ROWS);
}

/* ---- The page ---- */

/* A book's total goes before its trades. */
static ranking rank_outputs(aj_text *page, const aj_explanation *explanation, bool must_be_split) {
    const aj_explained_output *output;
    ranking outputs = {0};
    for (size_t o = 0; (output = aj_explain_output(explanation, o)); o++) {
        ranked place = {o, !strchr(output->name, '['), size_of(output->change)};
        if (output->is_split || !must_be_split)
            page->failed |= !aj_push(&outputs, place);
    }
    return outputs;
}

static void add_summary(aj_text *page, const aj_explanation *explanation) {
    ranking outputs = rank_outputs(page, explanation, false);
    size_t count = choose(&outputs, MOST_ROWS);
    aj_page_element(page, "h2", "Changes");
    aj_page_table(page, "output,#from,#±,#to,#±,#change,#±,#unexplained,#±");
    for (size_t i = 0; i < count; i++) {
        const aj_explained_output *output = aj_explain_output(explanation, outputs.items[i].number);
        aj_page_row(page);
        aj_page_element(page, "td", "%s", output->name);
        aj_page_estimate(page, output->from);
        aj_page_estimate(page, output->to);
        aj_page_estimate(page, output->change);
        aj_page_estimate(page, output->unexplained);
    }
    aj_page_table_end(page);
    free(outputs.items);
}

static void add_outputs(aj_text *page, const aj_explanation *explanation) {
    ranking outputs = rank_outputs(page, explanation, true);
    size_t count = aj_smaller(outputs.count, MOST_OUTPUTS);
    if (outputs.count > count)
        qsort(outputs.items, outputs.count, sizeof *outputs.items, by_rank);
    for (size_t i = 0; i < count; i++) {
        size_t output = outputs.items[i].number;
        aj_page_element(page, "h2", "%s", aj_explain_output(explanation, output)->name);
        add_waterfall(page, explanation, output);
        add_parts(page, explanation, output);
    }
    free(outputs.items);
}

char *aj_explain_html(const aj_explanation *explanation, const char *title, aj_error *error) {
    const aj_explain_info *about = aj_explain_about(explanation);
    const aj_warning *warning;
    aj_text page = {0};
    aj_page_open(&page, "Explain", title);
    aj_page_element(
        &page, "p class=note",
        "Each part is a Greek integrated along the straight line between the markets, "
        "here over %zu runs on the same draws. A change of date or consts comes first, "
        "as the part 'today'. Whiskers are 95%% intervals, and ± is one standard error. "
        "The page draws up to %d outputs and lists %d, those that changed most; JSON "
        "and CSV hold them all.",
        about->runs, MOST_OUTPUTS, MOST_ROWS);
    for (size_t i = 0; (warning = aj_explain_warning(explanation, i)); i++)
        aj_page_warning(&page, warning);
    add_outputs(&page, explanation);
    add_summary(&page, explanation);
    aj_page_record(&page, "Run record: the first market", aj_result_about(about->from));
    aj_page_table_end(&page);
    aj_page_record(&page, "Run record: the second market", aj_result_about(about->to));
    aj_page_table_end(&page);
    return aj_page_close(&page, error);
}
