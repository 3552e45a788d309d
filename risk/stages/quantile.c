#include "risk/stages/quantile.h"

#include "risk/run/kernel.h"
#include "risk/run/rows.h"
#include "risk/stages/window.h"

#include <float.h>

enum {
    FIRST_PATHS = 512,
    GROWTH = 24,
    MOST_CHUNKS = 512,
    MOST_KEPT = 1 << 16,
    WIDEST_WINDOW = MOST_KEPT / 8
};
static const double SURE = 4.5; /* standard deviations; a miss costs only another replay */

/* ---- One replay ---- */

/* Where the values fell about a bracket. */
typedef struct census {
    uint64_t below, at_low, inside, at_high, above;
    uint64_t at_most_whole;
    AJ_VECTOR(double) kept;
} census;

typedef struct search {
    aj_window *window;
    double half_width; /* in probability */
    double low, high;
    uint64_t stride; /* of the paths whose values are kept */
    bool is_done;
    census all;
} search;

typedef struct replay {
    search *searches;
    size_t count, threads;
    census *by_thread; /* [thread][search] */
} replay;

static bool count_bracketed(const search *s, double x, uint64_t path, census *c) {
    c->at_low += x == s->low;
    c->at_high += x == s->high && x != s->low;
    if (x == s->low || x == s->high)
        return true;
    c->inside++;
    return (s->stride > 1 && path % s->stride) || aj_push(&c->kept, x);
}

/* The first loop has no branch, since which side a value falls on cannot be predicted. */
static bool count_values(const search *s, const double *x, const aj_rows *rows, census *c) {
    enum { BLOCK = 256 };
    const double low = s->low, high = s->high;
    size_t bracketed[BLOCK] = {0};
    for (size_t i = 0; s->window->whole && i < rows->count; i++)
        c->at_most_whole += x[i] <= s->window->whole->quantile;
    for (size_t first = 0; first < rows->count; first += BLOCK) {
        size_t end = aj_smaller(first + BLOCK, rows->count);
        size_t count = 0, from_low = 0;
        for (size_t i = first; i < end; i++) {
            bracketed[count] = i;
            from_low += x[i] >= low;
            count += (x[i] >= low) & (x[i] <= high);
        }
        c->below += end - first - from_low;
        c->above += from_low - count;
        for (size_t k = 0; k < count; k++)
            if (!count_bracketed(s, x[bracketed[k]], rows->first + bracketed[k], c))
                return false;
    }
    return true;
}

static bool count_rows(void *context, size_t thread, const aj_rows *rows) {
    const replay *r = context;
    for (size_t q = 0; q < r->count; q++)
        if (!r->searches[q].is_done && !count_values(&r->searches[q], rows->columns[q], rows,
                                                     &r->by_thread[thread * r->count + q]))
            return false;
    return true;
}

static bool gather(const replay *r, size_t q) {
    census *all = &r->searches[q].all;
    *all = (census){.kept = all->kept};
    all->kept.count = 0;
    for (size_t thread = 0; thread < r->threads; thread++) {
        census *c = &r->by_thread[thread * r->count + q];
        all->below += c->below;
        all->at_low += c->at_low;
        all->inside += c->inside;
        all->at_high += c->at_high;
        all->above += c->above;
        all->at_most_whole += c->at_most_whole;
        for (size_t i = 0; i < c->kept.count; i++)
            if (!aj_push(&all->kept, c->kept.items[i]))
                return false;
        free(c->kept.items);
        *c = (census){0};
    }
    return true;
}

/* ---- Reading it ---- */

/* Hoare's selection: the value that sorting would put at `rank`. */
static double select_rank(double *x, size_t count, size_t rank) {
    for (ptrdiff_t left = 0, right = (ptrdiff_t)count - 1; left < right;) {
        double pivot = x[rank];
        ptrdiff_t i = left, j = right;
        while (i <= j) {
            while (x[i] < pivot)
                i++;
            while (x[j] > pivot)
                j--;
            if (i > j)
                break;
            double swapped = x[i];
            x[i++] = x[j];
            x[j--] = swapped;
        }
        left = j < (ptrdiff_t)rank ? i : left;
        right = (ptrdiff_t)rank < i ? j : right;
    }
    return x[rank];
}

static uint64_t total_of(const census *c) {
    return c->below + c->at_low + c->inside + c->at_high + c->above;
}

/* A value that is all but sure to be at or beyond the one of that rank, on the side of `sign`. */
static double bound_at(search *s, double rank, double sign) {
    census *c = &s->all;
    double among_inside = rank - (double)(c->below + c->at_low);
    if (rank < (double)c->below)
        return sign < 0 ? -INFINITY : s->low;
    if (among_inside >= (double)(c->inside + c->at_high))
        return sign > 0 ? INFINITY : s->high;
    if (among_inside < 0 || among_inside >= (double)c->inside)
        return among_inside < 0 ? s->low : s->high;
    double kept = (double)c->kept.count, place = among_inside;
    if (s->stride > 1)
        place = among_inside * kept / (double)c->inside + sign * (1 + SURE * sqrt(kept) / 2);
    if (place < 0 || place >= kept)
        return place < 0 ? s->low : s->high;
    return select_rank(c->kept.items, c->kept.count, (size_t)place);
}

typedef struct ranks {
    double low, middle, high;
} ranks;

static ranks ranks_among(const search *s, uint64_t paths) {
    double n = (double)paths, middle = fmax(ceil(s->window->probability * n * (1 - 1e-15)) - 1, 0);
    double reach = fmin(fmax(round(s->half_width * n), 1), fmin(middle, n - 1 - middle));
    return (ranks){middle - reach, middle, middle + reach};
}

/* ---- The window ---- */

static uint64_t count_within(const search *s, double low, double high) {
    const census *c = &s->all;
    uint64_t count = (low <= s->low ? c->at_low : 0) + (high >= s->high ? c->at_high : 0);
    for (size_t i = 0; i < c->kept.count; i++)
        count += c->kept.items[i] >= low && c->kept.items[i] <= high;
    return count;
}

static void list_in_order(search *s, ranks r, double *values) {
    census *c = &s->all;
    if (c->kept.count)
        qsort(c->kept.items, c->kept.count, sizeof *c->kept.items, aj_ascending);
    for (uint64_t rank = (uint64_t)r.low; rank <= (uint64_t)r.high; rank++) {
        uint64_t first = c->below + c->at_low;
        bool is_kept = rank >= first && rank - first < c->kept.count;
        *values++ = is_kept ? c->kept.items[rank - first] : rank < first ? s->low : s->high;
    }
}

/* To the nearest other value that was kept; 0 if there is none. */
static double distance_from(const search *s, double x) {
    double least = INFINITY;
    for (size_t i = 0; i < s->all.kept.count; i++)
        if (s->all.kept.items[i] != x)
            least = fmin(least, fabs(s->all.kept.items[i] - x));
    return isfinite(least) ? least : 0;
}

/* It is a little wider than its paths, since another backend may round them differently. */
static aj_span span_of(const search *s, const aj_neighbours *n, ptrdiff_t reach) {
    double low = n->at[-reach], high = n->at[reach];
    double spacing = high > low ? (high - low) / (double)(2 * reach + 1) : distance_from(s, low);
    double slack =
        spacing / 1000 + 4 * DBL_EPSILON * fmax(fabs(low), fabs(high)) + DBL_MIN / DBL_EPSILON;
    aj_span span = {low - slack, high + slack, 0};
    span.share = (double)count_within(s, span.low, span.high) / (double)total_of(&s->all);
    return span;
}

static void describe_window(const search *s, const aj_neighbours *n) {
    aj_window *w = s->window;
    double paths = (double)total_of(&s->all), p = w->probability;
    ptrdiff_t reach = aj_even_reach(n);
    ptrdiff_t doubt = (ptrdiff_t)fmin(ceil(2.5 * sqrt(paths * p * (1 - p))), (double)n->reach);
    w->quantile = *n->at;
    w->span = span_of(s, n, reach);
    w->inner = span_of(s, n, reach / 2);
    w->reach = (double)reach / paths;
    w->sparsity = reach ? (n->at[reach] - n->at[-reach]) / (2 * w->reach) : 0;
    w->is_near_break = aj_has_break(n, doubt);
    w->share_at_most = (double)s->all.at_most_whole / paths;
}

static bool fill_window(search *s, ranks r) {
    ptrdiff_t reach = (ptrdiff_t)(r.high - r.middle);
    double *values = calloc(2 * (size_t)reach + 1, sizeof *values);
    if (!values)
        return false;
    list_in_order(s, r, values);
    double lowest = values[0], highest = values[2 * reach];
    describe_window(s, &(aj_neighbours){values + reach, reach, count_within(s, lowest, lowest),
                                        count_within(s, highest, highest)});
    free(values);
    s->is_done = true;
    return true;
}

/* ---- The whole ---- */

/* Finishes the search, or sets it up for a replay of `next` paths. False without memory. */
static bool narrow(search *s, uint64_t all_paths, uint64_t next) {
    const census *c = &s->all;
    double n = (double)total_of(c), p = s->window->probability;
    ranks r = ranks_among(s, total_of(c));
    bool is_whole = total_of(c) >= all_paths;
    if (is_whole && s->stride == 1 && r.low >= (double)c->below && r.high < n - (double)c->above)
        return fill_window(s, r);
    double margin = is_whole ? 0 : 2 + s->half_width * n + SURE * sqrt(n * p * (1 - p));
    double first = is_whole ? r.low : r.middle - margin;
    double last = is_whole ? r.high : r.middle + margin;
    double low = bound_at(s, first, -1), high = bound_at(s, last, 1);
    double inside = (isinf(high) ? n : last) - (isinf(low) ? 0 : first);
    if (is_whole && s->stride > 1)
        inside += 2 * SURE * sqrt((double)c->inside * (double)s->stride);
    s->stride = low == high ? 1 : 1 + (uint64_t)(inside / n * (double)next / MOST_KEPT);
    s->low = low;
    s->high = high;
    return true;
}

/* Narrower than would give the least error, so that its bias stays well under its noise. */
static double half_width_for(const aj_window *w, uint64_t paths) {
    double beyond = fmin(w->probability, 1 - w->probability) * (double)paths;
    return w->whole ? w->whole->reach : fmin(pow(beyond, 0.75), WIDEST_WINDOW) / (double)paths;
}

static bool replay_until_done(const aj_kernel *kernel, const aj_job *job, replay *r,
                              aj_error *error) {
    uint64_t all = job->options.paths, paths = all < 2 * (uint64_t)FIRST_PATHS ? all : FIRST_PATHS;
    for (bool is_done = false; !is_done;) {
        if (!aj_job_rows(kernel, job, paths, count_rows, r, error))
            return false;
        paths = paths * GROWTH * 4 > all ? all : paths * GROWTH;
        is_done = true;
        for (size_t q = 0; q < r->count; q++) {
            if (!r->searches[q].is_done && !(gather(r, q) && narrow(&r->searches[q], all, paths)))
                return aj_fail_memory(error);
            is_done &= r->searches[q].is_done;
        }
    }
    return true;
}

bool aj_find_quantiles(const aj_kernel *kernel, const aj_job *job, aj_window *windows,
                       aj_error *error) {
    replay r = {.count = kernel->plan.outputs, .threads = aj_rows_threads(&job->options)};
    r.searches = calloc(r.count, sizeof *r.searches);
    r.by_thread = calloc(r.count * r.threads, sizeof *r.by_thread);
    bool ok = (r.searches && r.by_thread) || aj_fail_memory(error);
    for (size_t q = 0; ok && q < r.count; q++)
        r.searches[q] = (search){&windows[q], half_width_for(&windows[q], job->options.paths),
                                 -INFINITY, INFINITY, .stride = 1};
    aj_job in_small_chunks = *job; /* so that the first replay can be short */
    in_small_chunks.batches = aj_larger(job->options.paths / FIRST_PATHS, 1);
    in_small_chunks.batches = aj_smaller(in_small_chunks.batches, MOST_CHUNKS);
    ok = ok && replay_until_done(kernel, &in_small_chunks, &r, error);
    for (size_t q = 0; r.searches && q < r.count; q++)
        free(r.searches[q].all.kept.items);
    for (size_t c = 0; r.by_thread && c < r.count * r.threads; c++)
        free(r.by_thread[c].kept.items);
    free(r.searches);
    free(r.by_thread);
    return ok;
}
