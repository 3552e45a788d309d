/* What the writer and the reader of saved tapes share. docs/tape-format.md is the specification. */
#ifndef AJ_ENGINE_TAPE_FORMAT_H
#define AJ_ENGINE_TAPE_FORMAT_H

#include "base/wire.h"
#include "engine/tape/tape.h"

extern const aj_envelope aj_tape_envelope;

/* The recorder's own word. The other flags follow from the operands, and are never stored. */
enum { AJ_SAVED_FLAGS = AJ_CONTINUOUS | AJ_IN_RULE | AJ_SMOOTH };
/* In a file only, on an input. The days that a date allows follow its value. */
enum { AJ_SAVED_DATE = 64, AJ_SAVED_EMPTY = 128 };

/* The work of the layers above this one. */
typedef struct aj_linker {
    /* Gives a native op its code, or refuses it. */
    bool (*link_native)(aj_native *native, const aj_ops *ops, aj_error *error);
    /* Takes over the body, even on failure. */
    struct aj_system *(*make_system)(aj_tape *body, size_t unknowns, aj_error *error);
} aj_linker;

/* A fault in reading sticks to the reader or to the tape. */
void aj_put_const(aj_text *out, const aj_tape *tape, size_t index);
void aj_get_const(aj_reader *in, aj_tape *tape);
/* The sections that version 2 adds. */
void aj_put_arrays(aj_text *out, const aj_tape *tape);
void aj_get_arrays(aj_reader *in, aj_tape *tape);

aj_tape *aj_tape_read(const char *name, const void *bytes, size_t length, const aj_ops *ops,
                      aj_linker link, aj_error *error);

#endif
