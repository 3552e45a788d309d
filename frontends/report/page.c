#include "frontends/report/page.h"

#include "base/memory.h"
#include "base/rounding.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { MOST_LISTED = 500 }; /* of the inputs, and of one const's elements */

static const char style[] =
    "body{font:14px/1.45 system-ui,sans-serif;color:#1c2530;background:#fff;max-width:1080px;"
    "margin:2em auto;padding:0 1.5em}\n"
    "h1{font-size:1.6em;overflow-wrap:anywhere}h2{font-size:1.2em;margin:1.8em 0 .4em}\n"
    "table{border-collapse:collapse;margin:.6em 0}\n"
    "th,td{padding:.25em .7em;text-align:left;vertical-align:top;border-bottom:1px solid #e2e6ea}\n"
    "th{color:#566270;font-weight:600}td.long{overflow-wrap:anywhere}\n"
    "td.element{padding-left:2em;color:#566270}\n"
    ".n{text-align:right;white-space:nowrap;font-variant-numeric:tabular-nums}\n"
    ".passed{color:#146c36}.open{color:#8a5a00}.skipped,.note{color:#566270}\n"
    ".failed{color:#b3261e;font-weight:600}\n"
    ".verdict{font-size:1.15em;border-left:4px solid;padding:.4em .8em;background:#f5f7f9}\n"
    ".gallery{display:grid;grid-template-columns:repeat(auto-fill,minmax(320px,1fr));gap:1em}\n"
    "figure{margin:0;break-inside:avoid}figcaption{font-weight:600;overflow-wrap:anywhere}\n"
    "svg{width:100%;font-size:10px;fill:#566270;color:#1f5fae}svg.alarming{color:#b3261e}\n"
    ".grid{stroke:#e2e6ea}.band{fill:currentColor;opacity:.15}circle{fill:currentColor}\n"
    ".line{fill:none;stroke:currentColor;stroke-width:1.5}\n"
    ".limit{fill:none;stroke:#566270;stroke-dasharray:4 3}\n"
    ".waterfall{max-width:820px}.waterfall svg{margin-top:.6em;font-size:12px;fill:#1c2530}\n"
    ".gain{fill:#3b7cc9}.loss{fill:#d2604f}.total{fill:#566270}.whisker{stroke:#1c2530}\n"
    ".maps{display:flex;flex-wrap:wrap;gap:1em 2.5em;margin:1em 0}.maps "
    "figure{max-width:100%;overflow-x:auto}\n"
    ".heat{font-size:12px;print-color-adjust:exact}.heat th,.heat td{border:0;padding:.2em .5em;"
    "text-align:right;white-space:nowrap;font-variant-numeric:tabular-nums}\n"
    ".heat .title{text-align:center;font-weight:400}.maps .note{margin:0;font-size:12px}\n"
    ".dense td{padding:0;min-width:4px;height:4px}.dense th{line-height:1;text-align:left}\n";

void aj_page_open(aj_text *page, const char *kind, const char *title) {
    aj_text_add(page, "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
                      "<meta name=\"viewport\" content=\"width=device-width\">\n");
    aj_page_element(page, "title", "%s: %s", kind, title ? title : "");
    aj_text_printf(page, "<style>\n%s</style>\n<body>\n", style);
    aj_page_element(page, "h1", "%s: %s", kind, title ? title : "");
}

char *aj_page_close(aj_text *page, aj_error *error) {
    aj_text_add(page, "</body>\n</html>\n");
    return aj_text_take(page, error);
}

void aj_page_text(aj_text *page, const char *text) {
    while (*text) {
        size_t plain = strcspn(text, "&<>\"'");
        aj_text_bytes(page, text, plain);
        text += plain;
        if (*text)
            aj_text_printf(page, "&#%d;", *text++);
    }
}

void aj_page_velement(aj_text *page, const char *tag, const char *format, va_list arguments) {
    va_list measured;
    va_copy(measured, arguments);
    size_t size = (size_t)aj_vformat(NULL, 0, format, measured) + 1;
    va_end(measured);
    char *text = size ? malloc(size) : NULL;
    if (!text) {
        page->failed = true;
        return;
    }
    aj_vformat(text, size, format, arguments);
    aj_text_printf(page, "<%s>", tag);
    aj_page_text(page, text);
    aj_text_printf(page, "</%.*s>\n", (int)strcspn(tag, " "), tag);
    free(text);
}

void aj_page_element(aj_text *page, const char *tag, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    aj_page_velement(page, tag, format, arguments);
    va_end(arguments);
}

/* ---- Tables ---- */

void aj_page_table(aj_text *page, const char *titles) {
    aj_text_add(page, *titles ? "<table>\n<tr>" : "<table>\n");
    for (size_t length; *titles; titles += length + (titles[length] == ',')) {
        bool is_numeric = *titles == '#';
        titles += is_numeric;
        length = strcspn(titles, ",");
        aj_page_element(page, is_numeric ? "th class=n" : "th", "%.*s", (int)length, titles);
    }
}

void aj_page_row(aj_text *page) { aj_text_add(page, "<tr>"); }
void aj_page_table_end(aj_text *page) { aj_text_add(page, "</table>\n"); }

void aj_page_number(aj_text *page, double number, int digits) {
    aj_page_element(page, "td class=n", isnan(number) ? "" : "%.*g", digits, number);
}

void aj_page_estimate(aj_text *page, aj_estimate estimate) {
    aj_rounded rounded = aj_round_to_error(estimate.value, estimate.error);
    aj_page_element(page, "td class=n", "%s", rounded.value.text);
    aj_page_element(page, "td class=n", "%s", rounded.error.text);
}

/* ---- What goes with every run ---- */

static const aj_warning *run_warning(const aj_result *base, const aj_risk *risk, size_t index) {
    return risk ? aj_risk_warning(risk, index) : aj_result_warning(base, index);
}

void aj_page_warning(aj_text *page, const aj_warning *warning) {
    aj_page_element(page, "p class=open", "Warning: %s", warning->message);
}

void aj_page_warnings(aj_text *page, const aj_result *base, const aj_risk *risk) {
    const aj_warning *warning;
    for (size_t i = 0; (warning = aj_kernel_warning(aj_result_about(base)->kernel, i)); i++)
        aj_page_warning(page, warning);
    for (size_t i = 0; (warning = run_warning(base, risk, i)); i++)
        aj_page_warning(page, warning);
}

void aj_page_fact(aj_text *page, const char *name, const char *format, ...) {
    aj_page_row(page);
    aj_page_element(page, "th", "%s", name);
    va_list arguments;
    va_start(arguments, format);
    aj_page_velement(page, "td class=long", format, arguments);
    va_end(arguments);
}

void aj_spell_subscripts(aj_text *text, const aj_axis *axes, size_t axis_count, size_t element) {
    if (!axis_count)
        return;
    const aj_axis *last = &axes[axis_count - 1];
    aj_spell_subscripts(text, axes, axis_count - 1, element / last->length);
    if (last->labels)
        aj_text_printf(text, "[%s]", last->labels[element % last->length].text);
    else
        aj_text_printf(text, "[%zu]", element % last->length);
}

/* Frees the list. */
static void add_list(aj_text *page, const char *name, aj_text *list) {
    aj_page_fact(page, name, "%s", list->data ? list->data : "none");
    page->failed |= list->failed;
    aj_text_free(list);
}

static void list_rest(aj_text *list, size_t count) {
    if (count > MOST_LISTED)
        aj_text_printf(list, " and %zu more", count - MOST_LISTED);
}

static void add_inputs(aj_text *page, const aj_tape *tape, const double *inputs) {
    aj_text list = {0};
    for (size_t i = 0; i < aj_smaller(aj_tape_inputs(tape), MOST_LISTED); i++)
        aj_text_printf(&list, "%s%s=%s", i ? ", " : "", aj_tape_input_name(tape, i),
                       aj_input_format(tape, i, inputs[i]).text);
    list_rest(&list, aj_tape_inputs(tape));
    add_list(page, "inputs", &list);
}

/* "steps=12", "times=[1, 2]" or, where `labelled` is its array, "k[A]=1, k[B]=2". */
static void list_const(aj_text *list, const aj_tape *tape, size_t index,
                       const aj_array_info *labelled) {
    const aj_const *setting = aj_tape_const(tape, index);
    bool has_brackets = setting->is_array && !labelled;
    if (!labelled)
        aj_text_printf(list, "%s=%s", setting->name, has_brackets ? "[" : "");
    for (size_t k = 0; k < aj_smaller(setting->count, MOST_LISTED); k++) {
        aj_text_add(list, k ? ", " : "");
        if (labelled) {
            aj_text_add(list, setting->name);
            aj_spell_subscripts(list, labelled->axes, labelled->axis_count, k);
            aj_text_add(list, "=");
        }
        aj_text_add(list, aj_datum_format(aj_tape_const_datum(tape, index, k), &(aj_date_text){0}));
    }
    list_rest(list, setting->count);
    aj_text_add(list, has_brackets ? "]" : "");
}

static void add_consts(aj_text *page, const aj_tape *tape) {
    aj_arrays *arrays = aj_tape_arrays(tape, AJ_CONST_ARRAYS, NULL);
    aj_text list = {.failed = !arrays};
    for (size_t i = 0, next = 0; arrays && i < aj_tape_consts(tape); i++) {
        const aj_array_info *array = aj_arrays_at(arrays, next);
        bool is_array = array && array->const_index == i;
        next += is_array;
        aj_text_add(&list, i ? ", " : "");
        list_const(&list, tape, i, is_array && array->has_labels ? array : NULL);
    }
    add_list(page, "consts", &list);
    aj_arrays_free(arrays);
}

void aj_page_record(aj_text *page, const char *heading, const aj_run_info *run) {
    const aj_kernel_info *kernel = aj_kernel_about(run->kernel);
    char hash[AJ_HASH_SIZE];
    aj_tape_hash(kernel->tape, hash);
    aj_page_element(page, "h2", "%s", heading);
    aj_page_table(page, "");
    aj_page_fact(page, "version", "Adjoin %s", aj_version());
    aj_page_fact(page, "tape", "%s, %zu nodes", hash, aj_tape_nodes(kernel->tape));
    add_inputs(page, kernel->tape, run->inputs);
    add_consts(page, kernel->tape);
    aj_page_fact(page, "paths", "%" PRIu64, run->paths);
    if (run->training_paths)
        aj_page_fact(page, "training paths", "%" PRIu64, run->training_paths);
    aj_page_fact(page, "jumps", kernel->jumps == AJ_JUMPS_OFF ? "off" : "auto");
    if (run->arcs)
        aj_page_fact(page, "arcs", "%" PRIu64, run->arcs);
    aj_page_fact(page, "seed", "%" PRIu64, run->seed);
    if (run->has_own_draws)
        aj_page_fact(page, "sampler", "your own draws");
    else if (run->sampler == AJ_SOBOL)
        aj_page_fact(page, "sampler", "sobol; factors: %d", run->factors);
    else
        aj_page_fact(page, "sampler", run->sampler == AJ_PHILOX ? "philox" : "antithetic");
    aj_page_fact(page, "backend", "%s in %s on %s", kernel->backend,
                 kernel->precision == AJ_FP64 ? "fp64" : "fp32", kernel->device);
    aj_page_fact(page, "compiler", "%s", *kernel->compiler ? kernel->compiler : "none");
}
