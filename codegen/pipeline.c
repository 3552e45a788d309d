/* The compiler's passes, in order. Each pass's header says what it assumes and guarantees. */
#include "codegen/choices.h"
#include "codegen/host.h"
#include "codegen/passes/checkpoint.h"
#include "codegen/passes/fuse.h"
#include "codegen/passes/lower.h"
#include "codegen/passes/recompute.h"
#include "codegen/passes/simplify.h"
#include "engine/tape/verify.h"

typedef struct compilation {
    const aj_plan_request *request;
    aj_plan *plan;
    const aj_program *latest; /* what the last pass gave */
    aj_program whole;         /* the simplified tape */
    aj_derivative_request greeks;
    aj_error *error;
} compilation;

/* A pass that fails for want of memory leaves the error as it is. */
typedef struct pass {
    const char *name;
    bool (*run)(compilation *c);
    unsigned guarantees;
    void (*annotate)(const aj_plan *plan, aj_text *text); /* heads its listing; may be NULL */
} pass;

/* ---- The passes ---- */

static bool take_tape(compilation *c) {
    c->latest = &c->request->tape->program;
    return true;
}

static bool simplify(compilation *c) {
    const aj_program *tape = c->latest;
    c->latest = &c->whole;
    return aj_simplify(tape, &c->whole);
}

static bool hoist(compilation *c) {
    aj_hoisted *hoisted = &c->plan->hoisted;
    bool no_hoist;
    if (!aj_choose_hoisting(&c->whole, c->request, &no_hoist) ||
        !aj_hoist(&c->whole, c->request->wanted, no_hoist, hoisted))
        return false;
    c->plan->table_size = hoisted->table.count;
    c->plan->values = hoisted->kernel.results.count;
    c->latest = &hoisted->kernel;
    return true;
}

static bool differentiate(compilation *c) {
    const aj_hoisted *hoisted = &c->plan->hoisted;
    c->greeks.results = hoisted->kernel.results.count;
    c->greeks.wanted = hoisted->wanted;
    c->greeks.recomputes = true;
    c->latest = &c->plan->kernel.program;
    return aj_choose_mode(&hoisted->kernel, c->plan->target.storage_penalty, &c->greeks,
                          c->error) &&
           aj_differentiate(&hoisted->kernel, &c->greeks, &c->plan->kernel);
}

/* Takes over what a pass made of the kernel, and passes on whether it succeeded. */
static bool replace_kernel(compilation *c, bool ok, const aj_program *next) {
    aj_program_free(&c->plan->kernel.program);
    c->plan->kernel.program = *next;
    return ok;
}

static bool recompute(compilation *c) {
    aj_derivatives *kernel = &c->plan->kernel;
    aj_program next;
    return kernel->mode != AJ_REVERSE ||
           replace_kernel(c, aj_recompute(c->latest, &kernel->forward, &next), &next);
}

static bool checkpoint(compilation *c) {
    aj_derivatives *kernel = &c->plan->kernel;
    size_t most = c->plan->target.most_kept;
    return !most || aj_checkpoint(&kernel->program, kernel->forward, most);
}

static bool lower(compilation *c) {
    aj_program next;
    bool ok =
        aj_lower(&c->plan->kernel, c->plan->target.most_columns, &next, &c->plan->kernel_columns);
    c->plan->columns = next.results.count + c->plan->kernel.bins;
    return replace_kernel(c, ok, &next);
}

static bool fuse(compilation *c) {
    aj_program next;
    return !c->plan->target.fuses || replace_kernel(c, aj_fuse(c->latest, &next), &next);
}

static bool make_host(compilation *c) {
    c->latest = &c->plan->host.program;
    return aj_make_host(c->request, &c->whole, c->plan, c->error);
}

/* ---- What their listings start with ---- */

static void describe_table(const aj_plan *plan, aj_text *text) {
    aj_text_add(text, "# the table, as nodes of the simplified tape\n");
    for (size_t e = 0; e < plan->hoisted.table.count; e++)
        aj_text_printf(text, "input #%zu = v%u\n", e, plan->hoisted.table.items[e]);
    aj_text_add(text, "# the kernel\n");
}

static void describe_pairs(const aj_plan *plan, aj_text *text) {
    const aj_derivatives *kernel = &plan->kernel;
    aj_text_printf(text, "# the kernel, in %s mode\n",
                   kernel->mode == AJ_TANGENT ? "tangent" : "reverse");
    for (size_t p = 0; p < kernel->pairs.count; p++)
        aj_text_printf(text, "# result %zu is d(result %u)/d(input #%u)\n", plan->values + p,
                       kernel->pairs.items[p].result, kernel->pairs.items[p].input);
}

static void describe_host(const aj_plan *plan, aj_text *text) {
    aj_text_printf(text, "# the kernel's means are the inputs from #%zu on\n", plan->inputs);
    aj_text_add(text, "# the results are the outputs, the table and the Greeks\n");
}

/* ---- The pipeline ---- */

enum { DIFFERENTIATED = AJ_ALL_LIVE | AJ_NO_RULES, LOWERED = DIFFERENTIATED | AJ_RUNNABLE };

static const pass passes[] = {{"tape", take_tape, 0, NULL},
                              {"simplify", simplify, AJ_ALL_LIVE, NULL},
                              {"hoist", hoist, AJ_ALL_LIVE, describe_table},
                              {"differentiate", differentiate, DIFFERENTIATED, describe_pairs},
                              {"recompute", recompute, DIFFERENTIATED, NULL},
                              {"checkpoint", checkpoint, DIFFERENTIATED, NULL},
                              {"lower", lower, LOWERED, NULL},
                              {"fuse", fuse, LOWERED, NULL},
                              {"host", make_host, DIFFERENTIATED, describe_host}};

const char *aj_stage_name(size_t index) {
    return index < AJ_COUNT(passes) ? passes[index].name : NULL;
}

static const pass *pass_that_runs(bool (*run)(compilation *c)) {
    const pass *p = passes;
    while (p->run != run)
        p++;
    return p;
}

static void list_if_asked(const compilation *c, const pass *p) {
    const aj_plan_request *request = c->request;
    if (!request->listed_stage || strcmp(request->listed_stage, p->name) != 0)
        return;
    if (p->annotate)
        p->annotate(c->plan, request->listing);
    aj_program_print(c->latest, request->listing);
}

static bool run_passes(compilation *c, const pass *first, const pass *last, aj_error *error) {
    aj_error cause = {AJ_NO_MEMORY, "out of memory"};
    c->error = &cause;
    bool ok = true;
    for (const pass *p = first; ok && p <= last; p++) {
        ok = p->run(c) &&
             (!aj_is_verifying() || aj_verify(c->latest, p->guarantees, p->name, &cause));
        if (ok)
            list_if_asked(c, p);
    }
    c->error = NULL;
    aj_program_free(&c->whole);
    return ok || aj_fail_as(error, &cause);
}

bool aj_plan_make(const aj_plan_request *request, aj_plan *plan, aj_error *error) {
    *plan = (aj_plan){request->tape->inputs.count, .outputs = request->tape->outputs.count,
                      .target = request->target};
    compilation c = {request, plan, .greeks = {.mode = request->mode, .few_guards = true}};
    return run_passes(&c, passes, &passes[AJ_COUNT(passes) - 1], error);
}

bool aj_plan_guarded(const aj_plan *plan, aj_derivatives *kernel, aj_error *error) {
    aj_plan guarded = {.target = plan->target,
                       .hoisted = plan->hoisted}; /* borrowed, and only read */
    compilation c = {&(aj_plan_request){0}, &guarded, .greeks.mode = plan->kernel.mode};
    bool ok = run_passes(&c, pass_that_runs(differentiate), pass_that_runs(fuse), error);
    free(guarded.kernel_columns.items);
    *kernel = guarded.kernel;
    return ok;
}
