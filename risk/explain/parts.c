/* From the runs and the integral to each output's change and its parts. */
#include "risk/explain/explain.h"

/* An input's part is its own or its array's. */
typedef struct owner {
    const char *array; /* or NULL */
    size_t first;      /* the input that places the part among the others */
} owner;

typedef struct entry {
    const aj_share *share;
    owner owner;
} entry;

/* Shares, added up. */
typedef struct sum {
    aj_means means;
    double bias;
} sum;

typedef struct lister {
    aj_explainer *e;
    aj_explanation *to;
    const entry *next, *end; /* by output, then part, then input */
} lister;

/* ---- Names ---- */

/* NaN for an input that the tape lacks, or has as an empty cell. */
static double value_of(const aj_tape *tape, const double *inputs, size_t input) {
    return input < tape->inputs.count && !aj_tape_input_is_empty(tape, input) ? inputs[input] : NAN;
}

/* The kernels' tapes last as long as the results, and the caller's may not. */
static bool list_inputs(aj_explainer *e) {
    const aj_tape *from = e->first->recorded, *to = e->second->recorded;
    bool ok = true;
    for (size_t i = 0; ok && i < e->paired_inputs.names.count; i++) {
        size_t match = e->paired_inputs.in_first[i];
        bool is_gone = i >= to->inputs.count;
        aj_explained_input input = {
            .name = is_gone ? from->inputs.items[match] : to->inputs.items[i],
            .from = value_of(from, e->inputs[AJ_FIRST_MARKET], match),
            .to = value_of(to, e->inputs[AJ_SECOND_MARKET], i),
            .is_date = is_gone ? aj_tape_input_is_date(from, match) : aj_tape_input_is_date(to, i)};
        ok = aj_push(&e->explanation->inputs, input);
    }
    return ok;
}

static const owner *find_owners(aj_explainer *e) {
    owner *owners = aj_arena_array(&e->arena, aj_tape_inputs(e->to), owner);
    aj_arrays *arrays = owners ? aj_tape_arrays(e->to, AJ_INPUT_ARRAYS, NULL) : NULL;
    if (!arrays)
        return NULL;
    for (size_t i = 0; i < aj_tape_inputs(e->to); i++)
        owners[i].first = i;
    const aj_array_info *array;
    for (size_t a = 0; (array = aj_arrays_at(arrays, a)); a++) {
        const char *name = aj_arena_string(&e->explanation->arena, array->name);
        for (size_t n = 0; n < array->count; n++)
            owners[array->elements[n]] = (owner){name, array->elements[0]};
    }
    aj_arrays_free(arrays);
    return owners;
}

static int compare(size_t a, size_t b) { return (a > b) - (a < b); }

static int in_order_of_listing(const void *left, const void *right) {
    const entry *a = left, *b = right;
    int order = compare(a->share->of.result, b->share->of.result);
    order = order ? order : compare(a->owner.first, b->owner.first);
    order = order ? order : compare(a->share->of.input, b->share->of.input);
    return order ? order : (a->share > b->share) - (a->share < b->share);
}

/* Leaves out the inputs that went first. */
static bool sort_shares(lister *l) {
    const aj_integral *integral = &l->e->integral;
    const owner *owners = find_owners(l->e);
    entry *entries = aj_arena_array(&l->e->arena, integral->shares.count, entry);
    if (!owners || !entries)
        return false;
    size_t count = 0;
    for (size_t s = 0; s < integral->shares.count; s++) {
        const aj_share *share = &integral->shares.items[s];
        if (!l->e->goes_first[share->of.input])
            entries[count++] = (entry){share, owners[share->of.input]};
    }
    qsort(entries, count, sizeof *entries, in_order_of_listing);
    l->next = entries;
    l->end = entries + count;
    return true;
}

/* ---- Parts ---- */

static void add(const lister *l, sum *to, double weight, const double *means, double bias) {
    aj_add_means(&l->e->paths, to->means.of, weight, means);
    to->bias += bias;
}

static aj_estimate estimate(const lister *l, const sum *s) {
    aj_estimate found = aj_estimate_means(&l->e->paths, s->means.of);
    found.error = hypot(found.error, s->bias);
    return found;
}

static bool is_next(const lister *l, size_t output) {
    return l->next < l->end && l->next->share->of.result == output;
}

/* Takes the shares of the next input, and adds them to `whole`. */
static aj_explained_part take_input(lister *l, size_t output, sum *whole) {
    size_t input = l->next->share->of.input;
    sum own = {0};
    for (; is_next(l, output) && l->next->share->of.input == input; l->next++)
        add(l, &own, 1, l->next->share->means, l->next->share->bias);
    add(l, whole, 1, own.means.of, own.bias);
    return (aj_explained_part){l->to->inputs.items[input].name, estimate(l, &own), .input = input};
}

/* Takes the next part, and subtracts it from `rest`. */
static bool take_part(lister *l, size_t output, sum *rest) {
    owner of = l->next->owner;
    aj_part_entry made = {{of.array, .input = AJ_NOT_FOUND}, l->to->elements.count};
    sum whole = {0};
    if (!of.array)
        made.part = take_input(l, output, &whole);
    for (; is_next(l, output) && l->next->owner.first == of.first; made.part.element_count++)
        if (!aj_push(&l->to->elements, take_input(l, output, &whole)))
            return false;
    made.part.estimate = estimate(l, &whole);
    add(l, rest, -1, whole.means.of, whole.bias);
    return aj_push(&l->to->parts, made);
}

/* ---- Outputs ---- */

/* AJ_NOT_FOUND if that waypoint's tape lacks the output. */
static size_t number_at(const lister *l, enum aj_waypoint waypoint, size_t output) {
    if (waypoint == AJ_FIRST_MARKET)
        return l->e->paired_outputs.in_first[output];
    return output < l->e->to->outputs.count ? output : AJ_NOT_FOUND;
}

static aj_estimate value_at(const lister *l, enum aj_waypoint waypoint, size_t output) {
    size_t number = number_at(l, waypoint, output);
    return number == AJ_NOT_FOUND ? (aj_estimate){0, 0} : l->to->results[waypoint]->figures[number];
}

static sum change_between(const lister *l, enum aj_waypoint from, enum aj_waypoint to,
                          size_t output) {
    sum change = {0};
    for (int side = 0; side < 2; side++) {
        enum aj_waypoint waypoint = side ? to : from;
        size_t number = number_at(l, waypoint, output);
        if (number != AJ_NOT_FOUND)
            add(l, &change, side ? 1 : -1, l->e->means[waypoint] + number * l->e->paths.groups, 0);
    }
    return change;
}

static bool list_today(lister *l, size_t output) {
    sum today = change_between(l, AJ_FIRST_MARKET, AJ_START_OF_LINE, output);
    aj_part_entry made = {.part = {AJ_TODAY, estimate(l, &today), .input = AJ_NOT_FOUND}};
    return !l->e->has_today || aj_push(&l->to->parts, made);
}

/* Sets what the parts leave, from `first` on, and notes it if it is more than they should. */
static void judge_rest(lister *l, size_t output, const sum *rest, size_t first,
                       aj_explained_output *made) {
    const aj_integral *integral = &l->e->integral;
    double gross = 0, noise = 0;
    for (size_t p = first; p < l->to->parts.count; p++) {
        gross += fabs(l->to->parts.items[p].part.estimate.value);
        noise = fmax(noise, l->to->parts.items[p].part.estimate.error);
    }
    aj_estimate *left = &made->unexplained;
    *left = aj_estimate_rest(integral, output, rest->means.of);
    made->change.error = hypot(made->change.error, aj_unseen_noise(integral, output, left->value));
    aj_estimate on_noise = *left; /* a rule's error is no excuse for a jump that it ran over */
    left->error = hypot(left->error, rest->bias);
    left->error += left->value ? integral->scales[output].rounding : 0;
    if (made->is_split && aj_beyond_noise(integral, integral->has_missed_jumps ? on_noise : *left) >
                              aj_negligible(integral, output, noise, gross))
        aj_concern_add(&l->e->unexplained, output, AJ_NOT_FOUND);
}

static bool list_output(lister *l, size_t output) {
    const aj_tape *tape = l->e->second->recorded;
    bool is_gone = output >= tape->outputs.count;
    sum rest = change_between(l, AJ_START_OF_LINE, AJ_SECOND_MARKET, output);
    sum change =
        l->e->has_today ? change_between(l, AJ_FIRST_MARKET, AJ_SECOND_MARKET, output) : rest;
    aj_explained_output made = {
        .name = is_gone
                    ? l->e->first->recorded->outputs.items[number_at(l, AJ_FIRST_MARKET, output)]
                    : tape->outputs.items[output],
        .from = value_at(l, AJ_FIRST_MARKET, output),
        .to = value_at(l, AJ_SECOND_MARKET, output),
        .change = estimate(l, &change),
        .is_split = is_gone || l->e->second->has_greeks[output]};
    l->to->first_parts[output] = l->to->parts.count;
    bool ok = list_today(l, output);
    size_t first_on_line = l->to->parts.count;
    while (ok && is_next(l, output))
        ok = take_part(l, output, &rest);
    made.part_count = l->to->parts.count - l->to->first_parts[output];
    if (!is_gone)
        judge_rest(l, output, &rest, first_on_line, &made);
    return ok && aj_push(&l->to->outputs, made);
}

bool aj_list_parts(aj_explainer *e) {
    lister l = {e, .to = e->explanation};
    if (!list_inputs(e) || !sort_shares(&l))
        return false;
    l.to->first_parts = aj_arena_array(&l.to->arena, e->paired_outputs.names.count, size_t);
    bool ok = !l.to->arena.failed;
    for (size_t output = 0; ok && output < e->paired_outputs.names.count; output++)
        ok = list_output(&l, output);
    return ok;
}
