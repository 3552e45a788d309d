/* Seeded tapes with the shapes that could mislead the compiler: loops of random bodies, with lags,
 * irregular events, inner loops of changing length, rules, look-ups, exact ties and several
 * outputs. Every value stays small and well conditioned, so that backends agree closely. */
#ifndef AJ_TESTS_RANDOM_TAPE_H
#define AJ_TESTS_RANDOM_TAPE_H

#include "tests/support/testing.h"

aj_tape *random_tape(uint64_t seed);
/* An output for each of several short random payoffs, which share only their inputs. */
aj_tape *random_book(uint64_t seed, size_t payoffs);
/* About `nodes` nodes in which nothing repeats. */
aj_tape *tangled_tape(uint64_t seed, size_t nodes);

/* Compiles and runs, or fails the test. */
aj_result *run_tape(const aj_tape *tape, const aj_compile_options *options, uint64_t paths);
/* Every value and Greek agrees to `1e-10 * (|value| + error)`, plus `absolute`. */
void assert_same_figures(const aj_result *got, const aj_result *want, double absolute);

#endif
