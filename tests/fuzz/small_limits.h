/* Included ahead of every file of a fuzzing build, so that a script meets its limits in
 * milliseconds. */
#include <adjoin/script.h>

#undef AJ_MAX_SCRIPT_STEPS
#undef AJ_MAX_SCRIPT_ARRAY
#undef AJ_MAX_SCRIPT_ELEMENTS
#define AJ_MAX_SCRIPT_STEPS 10000
#define AJ_MAX_SCRIPT_ARRAY 1000
#define AJ_MAX_SCRIPT_ELEMENTS 3000
