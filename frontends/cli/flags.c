/* Every flag, described once: the table drives parsing, hints and help. */
#include "base/names.h"
#include "base/text.h"
#include "frontends/cli/console.h"
#include "frontends/cli/options.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

typedef struct flag flag;

/* One flag as it was given. */
typedef struct given {
    const flag *flag;
    const char *value;
    cli_options *options;
    void *field; /* in the options */
    aj_error *error;
} given;

struct flag {
    const char *name;
    const char *value; /* what help calls it; NULL for a switch */
    enum cli_group group;
    const char *help;
    bool (*read)(const given *);
    size_t field;
    uint64_t least, most;       /* for whole numbers */
    const char *const *choices; /* for enums */
};

/* ---- Kinds of value ---- */

static bool read_switch(const given *it) {
    *(bool *)it->field = true;
    return true;
}

/* A second file or name would silently drop the first. */
static bool read_text(const given *it) {
    const char **text = it->field;
    if (*text && strcmp(*text, it->value) != 0)
        return aj_fail(it->error, AJ_INVALID, "%s is given twice, as '%s' and '%s'", it->flag->name,
                       *text, it->value);
    *text = it->value;
    return true;
}

static bool read_repeated(const given *it) {
    return aj_push((cli_words *)it->field, it->value) || aj_fail_memory(it->error);
}

/* A label may hold commas, so one separates names only where neither side has a bracket open. */
static bool separates(const char *name, const char *comma) {
    const char *end = comma;
    while (end > name && end[-1] == ' ')
        end--;
    bool is_closed = !memchr(name, '[', (size_t)(end - name)) || end[-1] == ']';
    return is_closed && comma[1 + strcspn(comma + 1, ",[]")] != ']';
}

/* As strsep does. */
static char *cut_name(char **rest) {
    char *name = *rest, *comma = name ? strchr(name, ',') : NULL;
    while (comma && !separates(name, comma))
        comma = strchr(comma + 1, ',');
    if (comma)
        *comma = '\0';
    *rest = comma ? comma + 1 : NULL;
    return name;
}

static bool read_list(const given *it) {
    char *rest = aj_arena_string(&it->options->arena, it->value);
    if (!rest)
        return aj_fail_memory(it->error);
    for (char *name; (name = cut_name(&rest));) {
        name += strspn(name, " ");
        for (size_t length = strlen(name); length && name[length - 1] == ' ';)
            name[--length] = '\0';
        if (!*name)
            return aj_fail(it->error, AJ_INVALID, "%s has an empty name in '%s'", it->flag->name,
                           it->value);
        if (!aj_push((cli_words *)it->field, name))
            return aj_fail_memory(it->error);
    }
    return true;
}

/* Plain digits are read exactly, up to 2^64 - 1; a form such as 2.5e6, up to 2^53. */
static bool parse_whole(const char *text, uint64_t *number) {
    char *end;
    if (!text[strspn(text, "0123456789")]) {
        errno = 0;
        *number = strtoull(text, &end, 10);
        return !errno;
    }
    double real = aj_parse_number(text, &end);
    bool is_scientific = !*end && !text[strspn(text, "0123456789.eE+")] && strpbrk(text, "eE");
    if (!is_scientific || real != floor(real) || real > 0x1p53)
        return false;
    *number = (uint64_t)real;
    return true;
}

static bool read_uint64(const given *it) {
    uint64_t *number = it->field, least = it->flag->least, most = it->flag->most;
    if (parse_whole(it->value, number) && least <= *number && *number <= most)
        return true;
    return aj_fail(it->error, AJ_INVALID,
                   "%s takes a whole number from %" PRIu64 " to the limit of %" PRIu64 ", not '%s'",
                   it->flag->name, least, most, it->value);
}

static bool read_int(const given *it) {
    uint64_t number = 0;
    given wide = *it;
    wide.field = &number;
    bool ok = read_uint64(&wide);
    *(int *)it->field = (int)number;
    return ok;
}

static bool refuse_choice(const given *it, const char *const *choices) {
    aj_suggestion nearest = {.wanted = it->value};
    aj_text list = {0};
    for (size_t i = 0; choices[i]; i++) {
        aj_suggest(&nearest, choices[i]);
        if (i > 0)
            aj_text_add(&list, choices[i + 1] ? ", " : " or ");
        aj_text_add(&list, choices[i]);
    }
    aj_text_printf(&list, ", not '%s'", it->value);
    if (nearest.best)
        aj_text_printf(&list, "; did you mean '%s'?", nearest.best);
    aj_error_set(it->error, AJ_INVALID, "%s takes %s", it->flag->name,
                 list.failed ? "another value" : list.data);
    aj_text_free(&list);
    return false;
}

static bool choose(const given *it, const char *const *choices, unsigned *choice) {
    for (*choice = 0; choices[*choice]; ++*choice)
        if (strcmp(choices[*choice], it->value) == 0)
            return true;
    return refuse_choice(it, choices);
}

static bool read_enum(const given *it) { return choose(it, it->flag->choices, it->field); }

static bool read_backend(const given *it) {
    const char *names[32] = {"auto"};
    for (size_t i = 0; i + 2 < AJ_COUNT(names) && aj_backend_name(i); i++)
        names[i + 1] = aj_backend_name(i);
    unsigned choice;
    *(const char **)it->field = it->value;
    return choose(it, names, &choice);
}

static bool read_date_order(const given *it) {
    static const char *const orders[] = {"dmy", "mdy", NULL};
    unsigned choice;
    bool ok = choose(it, orders, &choice);
    *(aj_date_order *)it->field = choice ? AJ_MONTH_FIRST : AJ_DAY_FIRST;
    return ok;
}

static bool read_paths(const given *it) {
    it->options->has_paths = true;
    return read_uint64(it);
}

static bool read_factors(const given *it) {
    uint64_t number;
    if (strcmp(it->value, "auto") == 0) {
        *(int *)it->field = AJ_AUTO_FACTORS;
        return true;
    }
    if (!parse_whole(it->value, &number))
        return aj_fail(it->error, AJ_INVALID, "--factors takes a whole number or auto, not '%s'",
                       it->value);
    return read_int(it);
}

static bool read_positive(const given *it) {
    char *end;
    double *number = it->field;
    *number = aj_parse_number(it->value, &end);
    return (!*end && isfinite(*number) && *number > 0) ||
           aj_fail(it->error, AJ_INVALID, "%s takes a positive number, such as 0.01, not '%s'",
                   it->flag->name, it->value);
}

static bool read_ladder(const given *it) {
    char *text = aj_arena_string(&it->options->arena, it->value);
    if (!text)
        return aj_fail_memory(it->error);
    char *colon = strrchr(text, ':');
    if (colon)
        *colon = '\0';
    cli_ladder ladder;
    uint64_t count;
    if (!colon || !parse_whole(colon + 1, &count) || !cli_ladder_parse(text, &ladder))
        return aj_fail(it->error, AJ_INVALID,
                       "--ladder takes %s, such as spot=80:120:5, spot*=0.8:1.2:5 or "
                       "vol+=-5%%:5%%:3, not '%s'",
                       it->flag->value, it->value);
    ladder.axis.ladder.count = count;
    return aj_push((cli_ladders *)it->field, ladder) || aj_fail_memory(it->error);
}

/* ---- The flags ---- */

const char *const cli_precisions[] = {"fp64", "fp32", NULL};
const char *const cli_samplers[] = {"philox", "antithetic", "sobol", NULL};
const char *const cli_modes[] = {"auto", "reverse", "tangent", NULL};
const char *const cli_jump_modes[] = {"auto", "off", NULL};
static const char *const formats[] = {"table", "json", "csv", NULL};

#define INTO(reader, member) .read = (reader), .field = offsetof(cli_options, member)

static const flag flags[] = {
    {"--from", "FILE", CLI_TWO_MARKETS, "the first market, as for --market",
     INTO(read_repeated, from.markets)},
    {"--to", "FILE", CLI_TWO_MARKETS, "the second market", INTO(read_repeated, to.markets)},
    {"--from-table", "NAME=FILE", CLI_TWO_MARKETS, "--table for the first market alone",
     INTO(read_repeated, from.tables)},
    {"--to-table", "NAME=FILE", CLI_TWO_MARKETS, "--table for the second alone",
     INTO(read_repeated, to.tables)},
    {"--from-set", "NAME=VALUE", CLI_TWO_MARKETS, "--set for the first market alone",
     INTO(read_repeated, from.settings)},
    {"--to-set", "NAME=VALUE", CLI_TWO_MARKETS, "--set for the second alone",
     INTO(read_repeated, to.settings)},
    {"--set", "NAME=VALUE", CLI_PAYOFF, "an input, an element or a const; repeatable",
     INTO(read_repeated, settings)},
    {"--market", "FILE", CLI_PAYOFF, "inputs from a CSV or JSON file; --set wins over it",
     INTO(read_repeated, markets)},
    {"--table", "NAME=FILE[:COLUMN]", CLI_PAYOFF, "an input or const from a labelled CSV table",
     INTO(read_repeated, tables)},
    {"--dates", "dmy|mdy", CLI_PAYOFF, "how files write a date such as 03/04/2027",
     INTO(read_date_order, date_order)},
    {"--allow-defaults", NULL, CLI_PAYOFF, "let the market file leave inputs out",
     INTO(read_switch, allow_defaults)},
    {"--ignore-unknown", NULL, CLI_PAYOFF, "let the market file hold names that the payoff lacks",
     INTO(read_switch, ignore_unknown)},
    {"--paths", "N", CLI_RUN, "how many paths, such as 1e6 (100000; check uses a budget)",
     INTO(read_paths, run.paths), .least = 1, .most = AJ_MAX_PATHS},
    {"--training-paths", "N", CLI_RUN, "for regress, exercise and control (128 sqrt(paths))",
     INTO(read_uint64, run.training_paths), .least = 1, .most = AJ_MAX_TRAINING_NUMBERS},
    {"--seed", "N", CLI_RUN, "which draws (42)", INTO(read_uint64, run.seed), .most = UINT64_MAX},
    {"--threads", "N", CLI_RUN, "results do not depend on it (every usable core)",
     INTO(read_int, run.threads), .least = 1, .most = AJ_MAX_THREADS},
    {"--sampler", "NAME", CLI_RUN, "philox, antithetic or sobol (philox)",
     INTO(read_enum, run.sampler), .choices = cli_samplers},
    {"--factors", "N|auto", CLI_RUN, "normals per time step, for Sobol's bridge (1)",
     INTO(read_factors, run.factors), .least = 1, .most = AJ_MAX_NODES},
    {"--target-error", "E", CLI_RISK,
     "run until each output's error is at most E; --paths caps it (1e9)",
     INTO(read_positive, run.target_error)},
    {"--draws", "FILE", CLI_RISK, "your own draws, as .csv or .npy with a row per path",
     INTO(read_text, draws)},
    {"--samples", "FILE", CLI_RISK, "also write each path's outputs, as .csv or .npy",
     INTO(read_text, samples)},
    {"--greeks", "all|none|NAME,...", CLI_COMPILE, "the inputs that get Greeks (all)",
     INTO(read_list, greeks)},
    {"--greeks-of", "OUTPUT,...", CLI_COMPILE, "the outputs that get Greeks (all of them)",
     INTO(read_list, greeks_of)},
    {"--gamma", "all|NAME,...", CLI_RISK | CLI_GAMMA,
     "also the derivative of every Greek by these inputs", INTO(read_list, gammas)},
    {"--ladder", "NAME=FROM:TO:COUNT", CLI_RISK,
     "rerun at even steps; NAME*= and NAME+= shift; several make a grid",
     INTO(read_ladder, ladders)},
    {"--scenarios", "FILE", CLI_RISK, "rerun for each row of a CSV file with a column per input",
     INTO(read_text, scenarios)},
    {"--backend", "NAME", CLI_COMPILE | CLI_BACKEND,
     "auto, or one that `adjoin backends` lists (auto)", INTO(read_backend, compile.backend)},
    {"--device", "N", CLI_DEVICE, "which GPU, from 0 (0)", INTO(read_int, compile.device),
     .most = 1023},
    {"--precision", "fp64|fp32", CLI_COMPILE, "of the arithmetic along a path (fp64)",
     INTO(read_enum, compile.precision), .choices = cli_precisions},
    {"--mode", "auto|reverse|tangent", CLI_COMPILE, "how to differentiate (auto: the cheaper)",
     INTO(read_enum, compile.mode), .choices = cli_modes},
    {"--jumps", "auto|off", CLI_COMPILE, "off leaves out of Greeks what a jump adds (auto)",
     INTO(read_enum, compile.jumps), .choices = cli_jump_modes},
    {"--no-hoist", NULL, CLI_COMPILE | CLI_BACKEND, "run path-independent work in the kernel too",
     INTO(read_switch, compile.no_hoist)},
    {"--at", "X", CLI_POINT, "check at this value of each op's first argument alone",
     INTO(read_text, at)},
    {"--stage", "NAME", CLI_STAGE, "of the compiler, such as tape, hoist, fuse, roll or jumps",
     INTO(read_text, stage)},
    {"-o", "OUT", CLI_OUT, "the file to write", INTO(read_text, out)},
    {"--report", "FILE.html", CLI_REPORT, "also write a page with tables and plots",
     INTO(read_text, report)},
    {"--print-path", "N", CLI_RISK, "the path that a script's print shows (0)",
     INTO(read_uint64, print_path), .most = AJ_MAX_PATHS},
    {"--format", "table|json|csv", CLI_FORMAT, "of the results (table)", INTO(read_enum, format),
     .choices = formats},
    {"--sparse", NULL, CLI_RISK, "leave out Greeks and gammas that are always 0",
     INTO(read_switch, is_sparse)},
};

void cli_print_flags(unsigned groups) {
    for (const flag *f = flags; f < flags + AJ_COUNT(flags); f++) {
        if (!(f->group & groups))
            continue;
        char usage[64];
        aj_format(usage, sizeof usage, "%s %s", f->name, f->value ? f->value : "");
        printf("  %-28s %s\n", usage, f->help);
    }
}

/* ---- Parsing ---- */

/* getopt_long reads another language: it accepts any unique abbreviation, reads `-o=FILE` as the
 * file
 * "=FILE", and takes `--paths` in `--set --paths 9` for a value. Undoing those means reading each
 * word again, which is all that take_flag does. */

static const flag *find_flag(const cli_command *command, const char *name, aj_error *error) {
    aj_suggestion nearest = {.wanted = name};
    bool is_foreign = false;
    for (const flag *f = flags; f < flags + AJ_COUNT(flags); f++) {
        bool matches = strcmp(f->name, name) == 0, applies = f->group & command->groups;
        if (matches && applies)
            return f;
        is_foreign |= matches;
        if (applies)
            aj_suggest(&nearest, f->name);
    }
    if (is_foreign)
        aj_error_set(error, AJ_INVALID, "%s does not apply to '%s'", name, command->name);
    else if (nearest.best)
        aj_error_set(error, AJ_INVALID, "there is no flag %s; did you mean %s?", name,
                     nearest.best);
    else
        aj_error_set(error, AJ_INVALID, "there is no flag %s; --help lists them", name);
    return NULL;
}

/* Takes `--flag`, `--flag=value` or `--flag value` from the front of `*words`. */
static bool take_flag(cli_options *options, const cli_command *command, char ***words, char **end,
                      aj_error *error) {
    char *value = aj_arena_string(&options->arena, *(*words)++);
    if (!value)
        return aj_fail_memory(error);
    const flag *f = find_flag(command, strsep(&value, "="), error);
    if (!f)
        return false;
    if (!f->value && value)
        return aj_fail(error, AJ_INVALID, "%s takes no value", f->name);
    bool next_may_be_value = *words < end && strncmp(**words, "--", 2) != 0;
    if (f->value && !value && next_may_be_value)
        value = *(*words)++;
    if (f->value && (!value || !*value))
        return aj_fail(error, AJ_INVALID, "%s needs a value: %s %s", f->name, f->name, f->value);
    return f->read(&(given){f, value, options, (char *)options + f->field, error});
}

static bool take_file(cli_options *options, const cli_command *command, const char *word,
                      aj_error *error) {
    if (command->file == CLI_NO_FILE)
        return aj_fail(error, AJ_INVALID, "'%s' takes no file, but got '%s'", command->name, word);
    if (options->file)
        return aj_fail(error, AJ_INVALID, "'%s' takes one file, but got '%s' and '%s'%s",
                       command->name, options->file, word,
                       strchr(word, '=') ? "; each setting needs its own --set" : "");
    options->file = word;
    return true;
}

/* What one flag means for the fields of another. */
static void complete(cli_options *options) {
    if (options->run.target_error > 0 && !options->has_paths)
        options->run.paths = AJ_USUAL_CAP;
    options->compile.paths = options->run.paths;
    options->compile.greeks_of = options->greeks_of.items;
    options->compile.greeks_of_count = options->greeks_of.count;
    if (options->greeks.count && !cli_is_only(&options->greeks, "all")) {
        options->compile.greeks = options->greeks.items;
        options->compile.greek_count =
            cli_is_only(&options->greeks, "none") ? 0 : options->greeks.count;
    }
}

bool cli_options_parse(cli_options *options, const cli_command *command, int count, char **words,
                       aj_error *error) {
    *options = (cli_options){.compile = aj_compile_defaults(), .run = aj_run_defaults()};
    options->run.progress = cli_progress;
    bool ok = true, in_flags = true;
    for (char **end = words + count; ok && words < end;) {
        if (in_flags && strcmp(*words, "--") == 0) {
            in_flags = false;
            words++;
        } else if (in_flags && **words == '-')
            ok = take_flag(options, command, &words, end, error);
        else
            ok = take_file(options, command, *words++, error);
    }
    if (ok && command->file == CLI_NEEDS_FILE && !options->file)
        return aj_fail(error, AJ_INVALID, "'%s' needs a FILE: a script or a saved tape",
                       command->name);
    complete(options);
    return ok;
}

static void free_market_flags(cli_market_flags *own) {
    free(own->settings.items);
    free(own->markets.items);
    free(own->tables.items);
}

void cli_options_free(cli_options *options) {
    free_market_flags(&options->from);
    free_market_flags(&options->to);
    free(options->ladders.items);
    free(options->settings.items);
    free(options->markets.items);
    free(options->tables.items);
    free(options->greeks.items);
    free(options->greeks_of.items);
    free(options->gammas.items);
    aj_arena_free(&options->arena);
}
