/* The axes of an array: which are valid, and how they name its elements. */
#ifndef AJ_ENGINE_TAPE_AXES_H
#define AJ_ENGINE_TAPE_AXES_H

#include "base/memory.h"
#include "base/text.h"

#include <adjoin/arrays.h>

typedef struct aj_axes {
    const aj_axis *items;
    size_t count;
} aj_axes;

/* `name` is the array's, for messages. */
bool aj_axes_check(aj_axes axes, const char *name, aj_error *error);
/* The number of elements, or SIZE_MAX if that overflows. */
size_t aj_axes_size(aj_axes axes);
bool aj_axes_have_labels(aj_axes axes);
/* Check `arena->failed` afterwards. */
aj_axes aj_axes_copy(aj_axes axes, aj_arena *arena);

/* Replaces `text` with the name of an element, counted row by row. NULL without memory. */
const char *aj_element_name(const char *array, aj_axes axes, size_t element, aj_text *text);

#endif
