#include "risk/review/circle.h"

#include "engine/random/stream.h"

aj_circle aj_circle_make(const aj_tape *tape, uint32_t number, double radius, aj_arena *arena) {
    size_t count = tape->draws.count;
    aj_circle circle = {.tape = tape,
                        .radius = radius,
                        .cosines = aj_arena_array(arena, count, double),
                        .sines = aj_arena_array(arena, count, double),
                        .draws = aj_arena_array(arena, count, double)};
    uint32_t words[4];
    for (size_t d = 0; !arena->failed && d < count; d++) {
        if (d % 4 == 0)
            aj_philox((uint32_t[]){(uint32_t)d, number, 0, 0}, 0, words);
        double phase = 2 * M_PI * aj_word_uniform(words[d % 4]);
        circle.cosines[d] = cos(phase);
        circle.sines[d] = sin(phase);
    }
    return circle;
}

const double *aj_circle_draws(const aj_circle *circle, double angle) {
    double x = circle->radius * cos(angle), y = circle->radius * sin(angle);
    for (size_t d = 0; d < circle->tape->draws.count; d++) {
        double normal = x * circle->cosines[d] + y * circle->sines[d];
        bool is_normal = circle->tape->draws.items[d] == AJ_OP_NORMAL;
        circle->draws[d] = is_normal ? normal : erfc(-normal / M_SQRT2) / 2;
    }
    return circle->draws;
}
