#include "codegen/census.h"

enum { BATCH = 64 };

static size_t nodes_in(const aj_census *c) { return c->sweep->from->nodes.count; }

static aj_id number_of(const aj_census *c, aj_id id) {
    return c->mode == AJ_REVERSE ? id : (aj_id)(nodes_in(c) - 1 - id);
}

/* ---- The graph ---- */

static void visit_edges(aj_census *c, void (*visit)(aj_census *c, aj_id from, aj_id to)) {
    const aj_program *program = c->sweep->from;
    for (aj_id id = 0; id < program->nodes.count; id++) {
        const aj_node *node = &program->nodes.items[id];
        for (size_t k = 0; c->sweep->active[id] && k < node->count; k++) {
            aj_id a = number_of(c, id), b = number_of(c, aj_operands(program, node)[k]);
            if (aj_sweep_flows(c->sweep, id, k))
                visit(c, (aj_id)aj_larger(a, b), (aj_id)aj_smaller(a, b));
        }
    }
}

static void tally_edge(aj_census *c, aj_id from, __attribute__((unused)) aj_id to) {
    c->first_edge[from]++;
}

static void place_edge(aj_census *c, aj_id from, aj_id to) {
    c->targets[--c->first_edge[from]] = to;
}

static void list_edges(aj_census *c) {
    visit_edges(c, tally_edge);
    for (size_t i = 0; i < nodes_in(c); i++)
        c->first_edge[i + 1] += c->first_edge[i];
    visit_edges(c, place_edge);
}

/* Sets how many inputs and results each node is. */
static void tally_ends(const aj_census *c, uint32_t *inputs, uint32_t *results) {
    const aj_sweep *s = c->sweep;
    for (aj_id id = 0; id < nodes_in(c); id++)
        inputs[number_of(c, id)] = s->active[id] && s->from->nodes.items[id].op == AJ_OP_INPUT;
    for (size_t r = 0; r < s->request->results; r++)
        results[number_of(c, s->from->results.items[r])] += s->active[s->from->results.items[r]];
}

/* ---- The order of the seeds ---- */

/* Seeds save work together only on the edges that they share, and in a book of interleaved trades
 * neighbours share none. So each node is made a child of the next on its longest path, and the
 * seeds are taken in the depth-first order of that forest. */
typedef struct tree_node {
    aj_id parent;
    uint32_t depth;
    uint32_t in_subtree; /* seeds */
    uint32_t next_place; /* in the order, for a child's */
} tree_node;

static void find_parents(const aj_census *c, tree_node *forest) {
    for (aj_id v = 0; v < nodes_in(c); v++) {
        forest[v].parent = AJ_NONE;
        for (uint32_t e = c->first_edge[v]; e < c->first_edge[v + 1]; e++)
            if (forest[c->targets[e]].depth >= forest[v].depth) {
                forest[v].parent = c->targets[e];
                forest[v].depth = forest[c->targets[e]].depth + 1;
            }
    }
}

static void order_seeds(aj_census *c, const uint32_t *seeds_at, tree_node *forest) {
    find_parents(c, forest);
    for (size_t v = nodes_in(c); v--;) {
        forest[v].in_subtree += seeds_at[v];
        if (forest[v].parent != AJ_NONE)
            forest[forest[v].parent].in_subtree += forest[v].in_subtree;
    }
    uint32_t after_roots = 0;
    for (aj_id v = 0; v < nodes_in(c); v++) {
        tree_node *t = &forest[v];
        uint32_t *place = t->parent == AJ_NONE ? &after_roots : &forest[t->parent].next_place;
        t->next_place = *place;
        *place += t->in_subtree;
        for (uint32_t i = 0; i < seeds_at[v]; i++)
            c->seeds[t->next_place++] = v;
    }
    c->seed_count = after_roots;
}

static void open_census(aj_census *c) {
    size_t nodes = nodes_in(c);
    aj_arena scratch = {0};
    tree_node *forest = aj_arena_array(&scratch, nodes, tree_node);
    uint32_t *seeds_at = aj_arena_array(&scratch, nodes, uint32_t);
    c->first_edge = aj_arena_array(&c->arena, nodes + 1, uint32_t);
    c->targets = aj_arena_array(&c->arena, c->sweep->from->operands.count, aj_id);
    c->yields = aj_arena_array(&c->arena, nodes, uint32_t);
    c->seeds = aj_arena_array(&c->arena, aj_larger(nodes, c->sweep->request->results), aj_id);
    c->reached = aj_arena_array(&c->arena, nodes, uint64_t);
    c->waiting = aj_worklist_make(nodes, &c->arena);
    c->arena.failed |= scratch.failed;
    if (!c->arena.failed) {
        list_edges(c);
        if (c->mode == AJ_REVERSE)
            tally_ends(c, c->yields, seeds_at);
        else
            tally_ends(c, seeds_at, c->yields);
        order_seeds(c, seeds_at, forest);
    }
    aj_arena_free(&scratch);
}

/* ---- Counting ---- */

static void reach(aj_census *c, aj_id v, uint64_t seeds) {
    if (!c->reached[v])
        aj_worklist_add(&c->waiting, v);
    c->reached[v] |= seeds;
}

static void count_batch(aj_census *c) {
    for (int bit = 0; bit < BATCH && c->counted < c->seed_count; bit++)
        reach(c, c->seeds[c->counted++], (uint64_t)1 << bit);
    while (c->waiting.count) {
        aj_id v = aj_worklist_take(&c->waiting);
        uint64_t seeds = c->reached[v];
        c->reached[v] = 0;
        size_t steps_each = c->first_edge[v + 1] - c->first_edge[v] + c->yields[v];
        c->steps += steps_each * (size_t)__builtin_popcountll(seeds);
        for (uint32_t e = c->first_edge[v]; e < c->first_edge[v + 1]; e++)
            reach(c, c->targets[e], seeds);
    }
}

size_t aj_census_count(aj_census *census, size_t budget) {
    if (!census->seeds && !census->arena.failed)
        open_census(census);
    if (census->arena.failed)
        return 0;
    while (census->counted < census->seed_count && census->steps <= budget)
        count_batch(census);
    return census->steps;
}

void aj_census_free(aj_census *census) { aj_arena_free(&census->arena); }
