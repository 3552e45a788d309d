#include "risk/jumps/groups.h"

#include "risk/jumps/cone.h"

/* Listing each part's conditions is quadratic for a long profile. Past this many nodes, the parts
 * that are left go into one group. */
enum { MOST_WORK = 4 * AJ_MAX_NODES };

typedef struct member {
    aj_id part, group;
    size_t conditions;
} member;

typedef struct grouper {
    const aj_survey *survey;
    const aj_terms *terms;
    aj_cone cone;
    aj_ids conditions;      /* of the part in hand */
    bool *is_listed;        /* by node: among those */
    aj_id *latest_group;    /* by node: the last group to take that condition, plus 1 */
    size_t *sizes, *shared; /* by group: its conditions, and how many the part in hand has too */
    aj_id groups;
} grouper;

static void list_conditions(grouper *g, aj_id part) {
    aj_part_of_output p = g->terms->parts.items[part];
    const aj_program *program = &g->survey->program;
    aj_cone_clear(&g->cone);
    for (size_t t = p.first; t < p.first + p.count; t++)
        aj_cone_add(&g->cone, g->terms->summands.items[t].node, AJ_BY_SLOPE_OR_CONDITION,
                    AJ_AFTER_JUMP);
    while (g->conditions.count)
        g->is_listed[g->conditions.items[--g->conditions.count]] = false;
    for (size_t n = 0; n < g->cone.nodes.count; n++) {
        aj_id id = g->cone.nodes.items[n];
        if (!aj_is_marked(g->survey, id, AJ_SHIFTS))
            continue;
        aj_id condition = aj_operands(program, &program->nodes.items[id])[0];
        g->cone.failed |= !g->is_listed[condition] && !aj_push(&g->conditions, condition);
        g->is_listed[condition] = true;
    }
}

/* The part has most of the group's conditions, and few that the group lacks. */
static bool continues(const grouper *g, aj_id group) {
    size_t shared = g->shared[group], own = g->conditions.count - shared;
    return 2 * shared > g->sizes[group] && own <= 2 + shared / 2;
}

/* The one group that the part in hand continues, or else a new one. */
static aj_id choose_group(grouper *g) {
    aj_id chosen = AJ_NONE;
    bool joins_several = false;
    for (size_t c = 0; c < g->conditions.count; c++) {
        aj_id latest = g->latest_group[g->conditions.items[c]];
        if (!latest)
            continue;
        joins_several |= chosen != AJ_NONE && chosen != latest - 1;
        chosen = latest - 1;
    }
    if (chosen == AJ_NONE || joins_several)
        return g->groups++;
    g->shared[chosen] = 0;
    for (size_t c = 0; c < g->conditions.count; c++)
        g->shared[chosen] += g->latest_group[g->conditions.items[c]] != 0;
    return continues(g, chosen) ? chosen : g->groups++;
}

static void join(grouper *g, aj_id group) {
    for (size_t c = 0; c < g->conditions.count; c++) {
        aj_id *latest = &g->latest_group[g->conditions.items[c]];
        g->sizes[group] += *latest != group + 1;
        *latest = group + 1;
    }
}

static int order_of(size_t a, size_t b) { return (a > b) - (a < b); }

static int by_conditions(const void *left, const void *right) {
    const member *a = left, *b = right;
    int order = order_of(a->conditions, b->conditions);
    return order ? order : order_of(a->part, b->part);
}

static int by_group(const void *left, const void *right) {
    const member *a = left, *b = right;
    int order = order_of(a->group, b->group);
    return order ? order : order_of(a->part, b->part);
}

/* Parts with few conditions come first, so that a total meets its trades already grouped. */
static void assign_groups(grouper *g, member *members, size_t count) {
    for (aj_id p = 0; p < count; p++) {
        bool is_affordable = g->cone.work < MOST_WORK;
        if (is_affordable)
            list_conditions(g, p);
        members[p] = (member){p, AJ_NONE, is_affordable ? g->conditions.count : SIZE_MAX};
    }
    qsort(members, count, sizeof *members, by_conditions);
    for (member *m = members; m < members + count && m->conditions != SIZE_MAX; m++) {
        list_conditions(g, m->part);
        m->group = choose_group(g);
        join(g, m->group);
    }
    qsort(members, count, sizeof *members, by_group);
}

static bool list_groups(const member *members, size_t count, aj_groups *groups) {
    for (aj_id m = 0; m < count; m++) {
        bool is_first = m == 0 || members[m].group != members[m - 1].group;
        if ((is_first && !aj_push(&groups->starts, m)) || !aj_push(&groups->parts, members[m].part))
            return false;
    }
    return aj_push(&groups->starts, (aj_id)count);
}

bool aj_group_parts(const aj_survey *survey, const aj_terms *terms, aj_groups *groups) {
    *groups = (aj_groups){0};
    size_t count = terms->parts.count, nodes = survey->program.nodes.count;
    aj_arena scratch = {0};
    grouper g = {.survey = survey,
                 .terms = terms,
                 .cone.survey = survey,
                 .is_listed = aj_arena_array(&scratch, nodes, bool),
                 .latest_group = aj_arena_array(&scratch, nodes, aj_id),
                 .sizes = aj_arena_array(&scratch, count, size_t),
                 .shared = aj_arena_array(&scratch, count, size_t)};
    member *members = aj_arena_array(&scratch, count, member);
    bool ok = !scratch.failed;
    if (ok)
        assign_groups(&g, members, count);
    ok = ok && !g.cone.failed && list_groups(members, count, groups);
    free(g.conditions.items);
    aj_cone_free(&g.cone);
    aj_arena_free(&scratch);
    return ok;
}

void aj_groups_free(aj_groups *groups) {
    free(groups->parts.items);
    free(groups->starts.items);
}
