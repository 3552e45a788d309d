/* Arrays of inputs, outputs and consts, with their shapes and labels.
 *
 * Each element of an array of inputs or outputs is an ordinary one, under the name that the array
 * gives it. Elements go row by row, so the last axis moves fastest. Without labels they are named
 * by one count whatever the shape, as "vol[5]". If any axis has labels, every axis adds its label
 * or else its position, as "vol[1Y][2]". */
#ifndef ADJOIN_ARRAYS_H
#define ADJOIN_ARRAYS_H

#include <adjoin/record.h>

#define AJ_MAX_AXES 64

typedef enum aj_label_kind {
    AJ_TEXT_LABEL,   /* "SPX": anything but "" */
    AJ_NUMBER_LABEL, /* "90", "-0.5", "1e-05": finite, and decimal */
    AJ_DATE_LABEL,   /* "2027-03-15" */
    AJ_TENOR_LABEL   /* "5D", "2W", "3M", "1Y", "1Y6M" */
} aj_label_kind;

typedef struct aj_axis_label {
    aj_label_kind kind;
    const char *text;
} aj_axis_label;

typedef struct aj_axis {
    size_t length;
    const aj_axis_label *labels; /* NULL, or `length` of them with no text twice */
} aj_axis;

/* These take 1 to AJ_MAX_AXES axes, which they copy, and as many values as the product of the
 * lengths. The first stores as many recorded values in `elements`. */
AJ_API void aj_input_array(aj_tape *tape, const char *name, const aj_axis *axes, size_t axis_count,
                           const double *values, aj_value *elements);
AJ_API void aj_output_array(aj_tape *tape, const char *name, const aj_axis *axes, size_t axis_count,
                            const aj_value *values);
AJ_API void aj_tape_note_const_array(aj_tape *tape, const char *name, const aj_axis *axes,
                                     size_t axis_count, const double *values);

/* An empty cell of an array is an input of 0 that nothing reads. It holds the cell's place, and can
 * take no value. Such inputs are noted in their own order. */
AJ_API void aj_tape_note_empty_input(aj_tape *tape, size_t input);
AJ_API bool aj_tape_input_is_empty(const aj_tape *tape, size_t input);

typedef enum aj_array_role { AJ_INPUT_ARRAYS, AJ_OUTPUT_ARRAYS, AJ_CONST_ARRAYS } aj_array_role;

typedef struct aj_array_info {
    const char *name;
    const aj_axis *axes;
    size_t axis_count;
    bool has_labels; /* on any axis */
    size_t count;    /* of elements */
    /* The number of each element among the tape's inputs or outputs. NULL for a const. */
    const size_t *elements;
    size_t const_index; /* for aj_tape_const, or AJ_NOT_FOUND */
} aj_array_info;

typedef struct aj_arrays aj_arrays;

/* Lists the tape's arrays of one role, in the order of their first elements. The tape must outlast
 * the list.
 *
 * Inputs recorded singly as "vol[0]", "vol[1]" and so on, in any order and up to the first gap, are
 * an array of one axis too. No array is listed under a name that a single input has. The same
 * holds for outputs. A const noted with `is_array` has one axis. */
AJ_API aj_arrays *aj_tape_arrays(const aj_tape *tape, aj_array_role role, aj_error *error);
/* NULL past the end. */
AJ_API const aj_array_info *aj_arrays_at(const aj_arrays *arrays, size_t index);
AJ_API void aj_arrays_free(aj_arrays *arrays);

#endif
