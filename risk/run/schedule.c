#include "risk/run/schedule.h"

enum {
    FEWEST_BATCHES = 128,
    WHOLE_BLOCKS = 128, /* chunks of a multiple of this fill every backend's vectors */
    LARGEST_CHUNK = 65536,
    NODES_PER_CHUNK = 1 << 26 /* a fraction of a second, for progress and Ctrl-C */
};

static uint64_t round_down(uint64_t size) {
    uint64_t unit = WHOLE_BLOCKS;
    while (unit > size)
        unit /= 2;
    return size / unit * unit;
}

static void split_scrambles(aj_schedule *s, uint64_t largest) {
    s->scrambles = (uint32_t)aj_smaller(s->samples, AJ_SCRAMBLES);
    uint64_t points = s->samples / s->scrambles;
    /* Halved while that leaves whole blocks, to keep many threads busy. */
    while (points >> s->batch_level >= 2 * (uint64_t)WHOLE_BLOCKS &&
           (points >> s->batch_level > largest / 2 || s->batch_level < 2))
        s->batch_level++;
    s->size = (uint32_t)(points >> s->batch_level);
    s->chunks = (uint64_t)s->scrambles << s->batch_level;
}

aj_schedule aj_schedule_make(const aj_tape *tape, aj_sampler sampler, uint64_t paths,
                             uint64_t batches, size_t hoisted) {
    if (tape->draws.count == 0)
        return (aj_schedule){.samples = 1, .chunks = 1, .size = 1};
    aj_schedule s = {.samples = sampler == AJ_ANTITHETIC ? (paths + 1) / 2 : paths};
    uint64_t affordable = NODES_PER_CHUNK / (tape->program.nodes.count - hoisted + 1);
    uint64_t largest = aj_smaller(aj_larger(affordable, WHOLE_BLOCKS), LARGEST_CHUNK);
    if (sampler == AJ_SOBOL) {
        split_scrambles(&s, largest);
        return s;
    }
    uint64_t share = s.samples / (batches ? batches : FEWEST_BATCHES);
    s.size = (uint32_t)round_down(aj_larger(aj_smaller(share, largest), 1));
    s.chunks = (s.samples + s.size - 1) / s.size;
    return s;
}

/* Where part `part` of 2^level starts among `points`. */
static uint64_t boundary(uint64_t points, uint64_t part, unsigned level) {
    __extension__ uint64_t even = (uint64_t)((unsigned __int128)points * part >> level);
    return even == points ? points : even / WHOLE_BLOCKS * WHOLE_BLOCKS;
}

aj_chunk aj_schedule_chunk(const aj_schedule *schedule, uint64_t number) {
    if (!schedule->scrambles) {
        uint64_t first = number * schedule->size;
        return (aj_chunk){first, (uint32_t)aj_smaller(schedule->size, schedule->samples - first),
                          0};
    }
    unsigned level = schedule->batch_level;
    uint64_t scramble = number >> level, part = number - (scramble << level);
    uint64_t points =
        (schedule->samples + schedule->scrambles - 1 - scramble) / schedule->scrambles;
    uint64_t first = boundary(points, part, level);
    return (aj_chunk){first, (uint32_t)(boundary(points, part + 1, level) - first),
                      (uint32_t)scramble};
}

uint64_t aj_samples_before(const aj_schedule *schedule, uint64_t chunk) {
    if (!schedule->scrambles)
        return aj_smaller(chunk * schedule->size, schedule->samples);
    uint64_t scrambles = chunk >> schedule->batch_level;
    return schedule->samples / schedule->scrambles * scrambles +
           aj_smaller(schedule->samples % schedule->scrambles, scrambles);
}

/* ---- Arcs ---- */

enum { ARC_SCRAMBLE = 0x7FFFFFFF, WHOLE_VECTORS = 16 };

/* A block of vectors costs the same however few of its lanes are used, so it is filled. */
void aj_schedule_arcs(aj_schedule *schedule, double per_sample) {
    double wanted = fmin(per_sample * schedule->size, LARGEST_CHUNK);
    uint32_t unit = wanted >= 8 * WHOLE_BLOCKS ? WHOLE_BLOCKS : WHOLE_VECTORS;
    uint32_t whole = (uint32_t)lround(wanted / unit) * unit;
    schedule->arcs = whole ? whole : (uint32_t)aj_smaller(schedule->size, WHOLE_VECTORS);
}

aj_chunk aj_schedule_arcs_of(const aj_schedule *schedule, uint64_t number) {
    return (aj_chunk){number * schedule->arcs, schedule->arcs, ARC_SCRAMBLE};
}

uint64_t aj_schedule_all_arcs(const aj_schedule *schedule) {
    return schedule->chunks * schedule->arcs;
}
