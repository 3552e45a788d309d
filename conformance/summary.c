/* What a check found, in all. */
#include "conformance/conformance.h"

#include <adjoin/roundoff.h>

enum { VERDICTS = AJ_CHECK_FAILED + 1 };

typedef struct tally {
    size_t of[VERDICTS];
} tally;

static void add_counts(aj_text *text, const char *what, tally counts) {
    aj_text_printf(text, " %s:", what);
    for (aj_check_verdict verdict = AJ_CHECK_PASSED; verdict <= AJ_CHECK_FAILED; verdict++)
        aj_text_printf(text, " %zu %s%s", counts.of[verdict], aj_check_verdict_name(verdict),
                       verdict == AJ_CHECK_FAILED ? "." : ",");
}

/* A skip alone does not stop a pass: most machines lack a backend, and a correlation matrix has a
 * diagonal. But something must have passed. */
static aj_check_verdict verdict_of(tally backends, tally greeks, tally gammas) {
    static const aj_check_verdict gravest[] = {AJ_CHECK_FAILED, AJ_CHECK_OPEN};
    for (size_t i = 0; i < AJ_COUNT(gravest); i++)
        if (backends.of[gravest[i]] || greeks.of[gravest[i]] || gammas.of[gravest[i]])
            return gravest[i];
    bool only_skipped = (greeks.of[AJ_CHECK_SKIPPED] && !greeks.of[AJ_CHECK_PASSED]) ||
                        (gammas.of[AJ_CHECK_SKIPPED] && !gammas.of[AJ_CHECK_PASSED]);
    return only_skipped ? AJ_CHECK_SKIPPED : AJ_CHECK_PASSED;
}

static const char *write_headline(aj_check *check, tally backends, tally greeks, tally gammas) {
    static const char *const openings[VERDICTS] = {
        [AJ_CHECK_PASSED] = "PASSED.",
        [AJ_CHECK_OPEN] = "OPEN: nothing failed, but a fault of 1% might have gone unseen.",
        [AJ_CHECK_SKIPPED] = "SKIPPED: nothing failed, but the inputs could not be bumped.",
        [AJ_CHECK_FAILED] = "FAILED."};
    aj_text text = {0};
    aj_text_add(&text, openings[check->info.verdict]);
    add_counts(&text, "Greeks", greeks);
    if (check->risk)
        add_counts(&text, "Gammas", gammas);
    add_counts(&text, "Backends beside the oracle", backends);
    check->arena.failed |= text.failed;
    const char *headline = text.failed ? "" : aj_check_text(check, "%s", text.data);
    aj_text_free(&text);
    return headline;
}

static void count_verdicts(aj_check *check) {
    aj_check_info *info = &check->info;
    tally backends = {0}, greeks = {0}, gammas = {0};
    for (size_t i = 1; i < check->backends.count; i++)
        backends.of[check->backends.items[i].verdict]++;
    for (size_t i = 0; i < check->greeks.count; i++)
        greeks.of[check->greeks.items[i].summary.verdict]++;
    for (size_t i = 0; i < check->gammas.count; i++)
        gammas.of[check->gammas.items[i].verdict]++;
    info->passed_greeks = greeks.of[AJ_CHECK_PASSED];
    info->open_greeks = greeks.of[AJ_CHECK_OPEN];
    info->skipped_greeks = greeks.of[AJ_CHECK_SKIPPED];
    info->failed_greeks = greeks.of[AJ_CHECK_FAILED];
    info->passed_gammas = gammas.of[AJ_CHECK_PASSED];
    info->open_gammas = gammas.of[AJ_CHECK_OPEN];
    info->skipped_gammas = gammas.of[AJ_CHECK_SKIPPED];
    info->failed_gammas = gammas.of[AJ_CHECK_FAILED];
    info->verdict = verdict_of(backends, greeks, gammas);
    info->passed = info->verdict != AJ_CHECK_FAILED;
    info->headline = write_headline(check, backends, greeks, gammas);
}

static bool mark_roundoff(aj_check *check, aj_error *error) {
    aj_roundoff *of_greeks = aj_result_roundoff(check->result, error);
    aj_roundoff *of_gammas = check->risk ? aj_risk_roundoff(check->risk, AJ_BASE, error) : NULL;
    for (size_t i = 0; i < check->greeks.count; i++) {
        aj_greek_check *greek = &check->greeks.items[i].summary;
        greek->is_roundoff = aj_is_roundoff(of_greeks, greek->output, AJ_NOT_FOUND, greek->input);
    }
    for (size_t i = 0; i < check->gammas.count; i++) {
        aj_gamma_check *gamma = &check->gammas.items[i];
        gamma->is_roundoff = aj_is_roundoff(of_gammas, gamma->output, gamma->by, gamma->input);
    }
    bool ok = of_greeks && (of_gammas || !check->risk);
    aj_roundoff_free(of_greeks);
    aj_roundoff_free(of_gammas);
    return ok;
}

bool aj_summarise_check(aj_check *check, aj_error *error) {
    aj_check_info *info = &check->info;
    info->result = check->result;
    info->risk = check->risk;
    info->precision = check->compile.precision;
    info->mode = check->compile.mode;
    info->jumps = check->compile.jumps;
    info->hoisted = !check->compile.no_hoist;
    info->backend_count = check->backends.count;
    info->greek_count = check->greeks.count;
    info->gamma_count = check->gammas.count;
    count_verdicts(check);
    return mark_roundoff(check, error) && (!check->arena.failed || aj_fail_memory(error));
}
