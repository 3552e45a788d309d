/* adjoin explain */
#include "frontends/cli/explain.h"

#include <math.h>

enum { MOST_NAMED = 10 }; /* of the parts that are not finite */

/* ---- The two markets ---- */

static bool is_given(const cli_market_flags *own) {
    return own->markets.count || own->tables.count || own->settings.count;
}

static bool check_flags(const cli_options *options, aj_error *error) {
    bool has_from = options->from.markets.count, has_to = options->to.markets.count;
    if (has_from != has_to)
        return aj_fail(error, AJ_INVALID, "%s needs %s FILE, the other market",
                       has_from ? "--from" : "--to", has_from ? "--to" : "--from");
    return is_given(&options->from) || is_given(&options->to) ||
           aj_fail(error, AJ_INVALID, "'explain' needs two markets: --from FILE --to FILE");
}

static cli_words joined(const cli_words *first, const cli_words *second, aj_arena *arena) {
    cli_words both = {.items = aj_arena_array(arena, first->count + second->count, const char *)};
    for (size_t i = 0; both.items && i < first->count + second->count; i++)
        both.items[both.count++] =
            i < first->count ? first->items[i] : second->items[i - first->count];
    return both;
}

/* The payoff under the flags that both markets share, and then one market's own. */
static aj_tape *load(const cli_options *options, const cli_market_flags *own, const char *which,
                     aj_error *error) {
    aj_arena arena = {0};
    cli_options one = *options;
    one.markets = joined(&options->markets, &own->markets, &arena);
    one.tables = joined(&options->tables, &own->tables, &arena);
    one.settings = joined(&options->settings, &own->settings, &arena);
    aj_tape *tape = !arena.failed || aj_fail_memory(error) ? cli_load(&one, error) : NULL;
    if (!tape)
        aj_error_set(error, error->status, "in the %s market: %s", which, error->message);
    aj_arena_free(&arena);
    return tape;
}

static aj_explanation *run(const cli_options *options, aj_error *error) {
    aj_explain_options request = aj_explain_defaults();
    request.compile = &options->compile;
    request.run = &options->run;
    aj_tape *from = load(options, &options->from, "first", error);
    aj_tape *to = from ? load(options, &options->to, "second", error) : NULL;
    aj_explanation *explanation = to ? aj_explain(from, to, &request, error) : NULL;
    aj_tape_free(from);
    aj_tape_free(to);
    return explanation;
}

/* ---- JSON ---- */

static void json_part(cli_json *json, const aj_explanation *explanation, size_t output,
                      size_t index) {
    const aj_explained_part *part = aj_explain_part(explanation, output, index), *element;
    cli_json_object(json, part->name, part->element_count ? CLI_LINES : CLI_ONE_LINE);
    cli_json_figure(json, part->estimate);
    if (part->element_count) {
        cli_json_object(json, "elements", CLI_LINES);
        for (size_t n = 0; (element = aj_explain_element(explanation, output, index, n)); n++)
            cli_json_estimate(json, element->name, element->estimate);
        cli_json_close(json);
    }
    cli_json_close(json);
}

static void json_output(cli_json *json, const aj_explanation *explanation, size_t index) {
    const aj_explained_output *output = aj_explain_output(explanation, index);
    cli_json_object(json, output->name, CLI_LINES);
    cli_json_estimate(json, "from", output->from);
    cli_json_estimate(json, "to", output->to);
    cli_json_estimate(json, "change", output->change);
    cli_json_object(json, "parts", CLI_LINES);
    for (size_t part = 0; part < output->part_count; part++)
        json_part(json, explanation, index, part);
    cli_json_close(json);
    cli_json_estimate(json, "unexplained", output->unexplained);
    cli_json_close(json);
}

static const char *input_name(const void *explanation, size_t input) {
    return aj_explain_input(explanation, input)->name;
}

static const char *output_name(const void *explanation, size_t output) {
    return aj_explain_output(explanation, output)->name;
}

static void print_json(const aj_explanation *explanation) {
    const aj_explain_info *about = aj_explain_about(explanation);
    const aj_warning *warning;
    cli_json json = {0};
    cli_json_object(&json, NULL, CLI_LINES);
    cli_json_object(&json, "outputs", CLI_LINES);
    for (size_t output = 0; aj_explain_output(explanation, output); output++)
        json_output(&json, explanation, output);
    cli_json_close(&json);
    cli_json_array(&json, "warnings", CLI_LINES);
    for (size_t i = 0; (warning = aj_explain_warning(explanation, i)); i++)
        cli_json_warning(&json, (cli_namer){explanation, input_name, output_name}, warning);
    cli_json_close(&json);
    cli_json_count(&json, "runs", about->runs);
    cli_json_run(&json, "from_run", aj_result_about(about->from), NULL);
    cli_json_run(&json, "run", aj_result_about(about->to),
                 &(cli_times){about->compile_seconds, about->run_seconds});
    cli_json_close(&json);
}

/* ---- The command ---- */

/* Returns how many parts are not finite. */
static size_t name_broken(const aj_explanation *explanation) {
    const aj_explained_output *output;
    const aj_explained_part *part;
    size_t broken = 0;
    for (size_t o = 0; (output = aj_explain_output(explanation, o)); o++)
        for (size_t p = 0; (part = aj_explain_part(explanation, o, p)); p++)
            if (!isfinite(part->estimate.value) && ++broken <= MOST_NAMED)
                cli_say("the Greek of '%s' by '%s' is not finite between the markets", output->name,
                        part->name);
    if (broken > MOST_NAMED)
        cli_say("nor are %zu more", broken - MOST_NAMED);
    return broken;
}

static bool present(const cli_options *options, const aj_explanation *explanation,
                    aj_error *error) {
    const aj_warning *warning;
    cli_progress_erase();
    if (options->format == CLI_JSON)
        print_json(explanation);
    else if (!cli_print_parts(explanation, options->format == CLI_CSV, error))
        return false;
    for (size_t i = 0; (warning = aj_explain_warning(explanation, i)); i++)
        cli_say("warning: %s", warning->message);
    return !options->report ||
           cli_save_report(options, aj_explain_html(explanation, options->file, error), error);
}

int cli_explain(const cli_options *options) {
    aj_error error;
    bool may_run = check_flags(options, &error) && cli_may_write(options, options->report, &error);
    aj_explanation *explanation = may_run ? run(options, &error) : NULL;
    int status = CLI_FINE;
    if (!explanation || !present(options, explanation, &error))
        status = cli_fail(&error);
    else if (name_broken(explanation))
        status = CLI_WRONG_FIGURE;
    aj_explanation_free(explanation);
    return status;
}
