#include "engine/statistics/tally.h"

#include <math.h>

/* A batch that is short of samples is noisier, so its distance from the others is scaled down. */
static double batch_mean(const aj_subtree *batch, const aj_subtree *others, size_t f) {
    double usual = (double)others->samples / (double)others->batches;
    double mean = batch->moments[f].mean, centre = others->moments[f].mean;
    if ((double)batch->samples >= usual)
        return mean;
    return centre + (mean - centre) * sqrt((double)batch->samples / usual);
}

static void merge_extremes(const aj_subtree *left, const aj_subtree *right, size_t figures) {
    for (size_t f = 0; f < figures; f++) {
        aj_moment *to = &left->moments[f], from = right->moments[f];
        if (left->batches == 1)
            to->lowest = to->highest = to->mean;
        if (right->batches == 1)
            from.lowest = from.highest = batch_mean(right, left, f);
        to->lowest = from.lowest < to->lowest ? from.lowest : to->lowest;
        to->highest = from.highest > to->highest ? from.highest : to->highest;
    }
}

/* The pairwise update of Chan, Golub and LeVeque: it subtracts means, never sums of squares. */
static void absorb(aj_subtree *left, const aj_subtree *right, size_t figures, bool one_batch) {
    double share = (double)right->samples / (double)(left->samples + right->samples);
    double weight = one_batch ? 0 : share * (double)left->samples;
    if (!one_batch)
        merge_extremes(left, right, figures);
    for (size_t f = 0; f < figures; f++) {
        double gap = right->moments[f].mean - left->moments[f].mean;
        left->moments[f].mean += gap * share;
        left->moments[f].spread += right->moments[f].spread + weight * gap * gap;
    }
    left->samples += right->samples;
    left->batches = one_batch ? 1 : left->batches + right->batches;
    free(right->moments);
}

static bool take_sibling(aj_tally *tally, const aj_subtree *subtree, aj_subtree *sibling) {
    for (size_t i = tally->subtrees.count; i--;) {
        *sibling = tally->subtrees.items[i];
        if (sibling->level == subtree->level && sibling->index == (subtree->index ^ 1)) {
            tally->subtrees.items[i] = tally->subtrees.items[--tally->subtrees.count];
            return true;
        }
    }
    return false;
}

/* A short last group is written again as it grows. */
static void keep_group(const aj_tally *tally, const aj_subtree *subtree) {
    const aj_group_means *kept = &tally->kept;
    if (!kept->means)
        return;
    size_t group = subtree->index >> (kept->level - subtree->level);
    for (size_t f = 0; f < tally->figures; f++)
        kept->means[f * kept->groups + group] = subtree->moments[f].mean;
}

bool aj_tally_add(aj_tally *tally, aj_subtree subtree) {
    for (aj_subtree sibling;;) {
        if (subtree.level == tally->kept.level)
            keep_group(tally, &subtree);
        if (!take_sibling(tally, &subtree, &sibling))
            break;
        bool is_left = subtree.index % 2 == 0;
        aj_subtree right = is_left ? sibling : subtree;
        subtree = is_left ? subtree : sibling;
        absorb(&subtree, &right, tally->figures, subtree.level < tally->batch_level);
        subtree.index /= 2;
        subtree.level++;
    }
    if (aj_push(&tally->subtrees, subtree))
        return true;
    free(subtree.moments);
    return false;
}

static int by_first_chunk(const void *a, const void *b) {
    const aj_subtree *x = a, *y = b;
    uint64_t x_first = x->index << x->level, y_first = y->index << y->level;
    return (x_first > y_first) - (x_first < y_first);
}

void aj_subtrees_sort(aj_subtree *subtrees, size_t count) {
    if (count)
        qsort(subtrees, count, sizeof *subtrees, by_first_chunk);
}

const aj_subtree *aj_tally_total(aj_tally *tally) {
    aj_subtree *subtrees = tally->subtrees.items;
    aj_subtrees_sort(subtrees, tally->subtrees.count);
    for (size_t last = tally->subtrees.count - 1;; last--) {
        if (subtrees[last].level < tally->kept.level)
            keep_group(tally, &subtrees[last]);
        if (last == 0)
            break;
        absorb(&subtrees[last - 1], &subtrees[last], tally->figures, false);
    }
    tally->subtrees.count = 1;
    return subtrees;
}

void aj_tally_free(aj_tally *tally) {
    for (size_t i = 0; i < tally->subtrees.count; i++)
        free(tally->subtrees.items[i].moments);
    free(tally->subtrees.items);
    *tally = (aj_tally){0};
}

aj_estimate aj_estimate_from(aj_moment moment, uint64_t samples, uint64_t groups) {
    if (!isfinite(moment.mean))
        return (aj_estimate){NAN, NAN};
    double variance = groups > 1 ? moment.spread / (double)(groups - 1) : NAN;
    return (aj_estimate){moment.mean + 0.0, sqrt(variance / (double)samples)}; /* never -0 */
}

double aj_largest_share(aj_moment moment, double error, uint64_t batches) {
    if (batches < 2 || !(error > 0))
        return 0;
    double farthest = fmax(moment.highest - moment.mean, moment.mean - moment.lowest);
    double shift = farthest / (double)(batches - 1) / error;
    return shift * shift;
}
