/* Sampling an op's domain, the same way every time. */
#include "conformance/ops/checked_op.h"

#include <xxhash.h>

enum { MOST_POINTS = 192, FEWEST_POINTS = 6, BUMPS = 576, STANDARD_BUMPS = 96, MOST_TRIES = 4000 };
enum { BRIEF_POINTS = 2, BRIEF_TRIES = 40 };

typedef struct sampler {
    const aj_checked_op *checked;
    uint64_t counter;
    size_t attempt;
    double scale; /* that the arguments of this point share, or 0 */
} sampler;

/* Attempts take these in turn. In the last two, all the arguments of a point are of one size. */
typedef enum spread { MODERATE, WIDE, NEAR_A_CONSTANT, NEAR_EACH_OTHER, SPREADS } spread;

static spread spread_of(const sampler *s) { return s->attempt % SPREADS; }

/* A uniform draw between 0 and 1. */
static double unit(sampler *s) {
    s->counter++;
    return ((double)(XXH3_64bits(&s->counter, sizeof s->counter) >> 12) + 0.5) * 0x1p-52;
}

static double power_of_ten(sampler *s, double from, double to) {
    return pow(10, from + (to - from) * unit(s));
}

/* An op's own constants, such as a strike or a barrier, are where its behaviour changes. */
static double near_a_constant(sampler *s) {
    const aj_tape *tape = s->checked->bare;
    for (int tries = 0; tries < 1000; tries++) {
        size_t picked = (size_t)(unit(s) * (double)aj_tape_nodes(tape));
        const aj_node *node = &tape->program.nodes.items[picked];
        /* A standard op's constants are only the coefficients of approximations. */
        if (node->op != AJ_OP_CONST || tape->sites.items[node->site].op == AJ_NONE ||
            aj_is_in_standard_op(s->checked, (aj_id)picked))
            continue;
        double size = fabs(tape->program.constants.items[node->immediate]);
        if (size > 1e-6 && size < 1e9)
            return size;
    }
    return 1;
}

static double magnitude(sampler *s) {
    if (s->scale)
        return s->scale * (1 + 0.4 * pow(2 * unit(s) - 1, 3));
    return spread_of(s) == WIDE ? power_of_ten(s, -3, 3) : power_of_ten(s, -1, 0.7);
}

/* Five digits are easy to read and to type again. */
static double rounded(double x) {
    char text[32];
    aj_format(text, sizeof text, "%.5g", x);
    return aj_parse_number(text, NULL);
}

static double sample_number(sampler *s, const aj_parameter *parameter) {
    double low = parameter->low, high = parameter->high;
    bool from_low = low < high && isfinite(low), from_high = low < high && isfinite(high);
    if (from_low && from_high) {
        double share = spread_of(s) == WIDE ? power_of_ten(s, -3, 0) : unit(s);
        double x = unit(s) < 0.5 ? low + share * (high - low) : high - share * (high - low);
        return low < rounded(x) && rounded(x) < high ? rounded(x) : x;
    }
    double size = rounded(magnitude(s));
    if (from_low || from_high)
        return from_low ? low + size : high - size;
    /* Many undeclared domains are positive in every argument, which chance would seldom meet. */
    return s->attempt % 3 == 0 || unit(s) < 0.3 ? size : -size;
}

static double shared_scale(sampler *s) {
    switch (spread_of(s)) {
    case NEAR_A_CONSTANT: return near_a_constant(s);
    case NEAR_EACH_OTHER: return power_of_ten(s, -2, 2.5);
    default: return 0;
    }
}

static void sample_point(sampler *s, double *numbers) {
    const aj_op *op = s->checked->finding.op;
    s->scale = shared_scale(s);
    for (size_t p = 0; p < op->parameter_count; p++)
        for (size_t i = aj_checked_op_length(s->checked, p); i--;)
            *numbers++ = sample_number(s, &op->parameters[p]);
}

/* An array of knots or dates has to increase. */
static void sort_arrays(const aj_checked_op *checked, double *numbers) {
    for (size_t p = 0; p < checked->finding.op->parameter_count; p++) {
        size_t length = aj_checked_op_length(checked, p);
        for (size_t i = 1; i < length; i++)
            for (size_t j = i; j && numbers[j - 1] > numbers[j]; j--) {
                double larger = numbers[j - 1];
                numbers[j - 1] = numbers[j];
                numbers[j] = larger;
            }
        numbers += length;
    }
}

static size_t points_wanted(const aj_checked_op *checked) {
    if (!checked->inputs)
        return 1;
    if (checked->is_brief)
        return BRIEF_POINTS;
    /* The standard ops have reference values too, and are checked on every call. */
    size_t bumps = aj_op_is_standard(checked->finding.op) ? STANDARD_BUMPS : BUMPS;
    return aj_larger(aj_smaller(bumps / checked->inputs, MOST_POINTS), FEWEST_POINTS);
}

bool aj_checked_op_sample(aj_checked_op *checked, const double *at, aj_error *error) {
    const aj_op *op = checked->finding.op;
    size_t n = checked->inputs;
    size_t wanted = at ? 1 : points_wanted(checked);
    size_t tries = checked->is_brief ? BRIEF_TRIES : MOST_TRIES;
    size_t *found = &checked->finding.points;
    checked->sampled = aj_arena_array(&checked->arena, wanted * n, double);
    checked->points = aj_arena_array(&checked->arena, wanted * n, double);
    double *figures = aj_arena_array(&checked->arena, checked->outputs * (1 + n), double);
    if (checked->arena.failed)
        return aj_fail_memory(error);
    aj_error why = {0};
    for (sampler s = {.checked = checked}; *found < wanted && s.attempt < tries; s.attempt++) {
        double *sampled = checked->sampled + *found * n, *point = checked->points + *found * n;
        sample_point(&s, sampled);
        bool has_missed = s.attempt >= wanted; /* so perhaps the domain wants sorted arrays */
        if (!op->into_domain && has_missed && s.attempt % 5 == 0)
            sort_arrays(checked, sampled);
        memcpy(point, sampled, n * sizeof *point);
        if (op->into_domain)
            op->into_domain(point, n, op->data);
        if (at && n)
            point[0] = *at;
        *found += aj_run_at_point(checked->oracle, point, figures, &why);
        if (why.status == AJ_NO_MEMORY)
            return aj_fail_memory(error);
    }
    if (!*found)
        aj_checked_op_judge(checked, AJ_OP_UNTESTED, "%s its domain: %s",
                            at ? "the point is outside" : "no sampled point is in", why.message);
    return true;
}
