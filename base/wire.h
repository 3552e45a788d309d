/* Little-endian binary data in an envelope: a signature, a version, a length and a checksum. */
#ifndef AJ_BASE_WIRE_H
#define AJ_BASE_WIRE_H

#include "base/text.h"

enum { AJ_SIGNATURE_SIZE = 8, AJ_ENVELOPE_HEAD = 20, AJ_ENVELOPE_TAIL = 8 };

typedef struct aj_envelope {
    const char *what;      /* for messages, such as "saved tape" */
    const char *signature; /* AJ_SIGNATURE_SIZE bytes */
    uint32_t version;      /* the one written; those from 1 up to it are opened */
} aj_envelope;

/* Begin on an empty text, put the contents, and seal: that hands over the bytes, or NULL if an
 * append failed, and empties the text. */
void aj_wire_begin(aj_text *bytes, const aj_envelope *envelope);
char *aj_wire_seal(aj_text *bytes, size_t *length, aj_error *error);

void aj_put_u8(aj_text *bytes, uint8_t number);
void aj_put_u32(aj_text *bytes, uint32_t number);
void aj_put_u64(aj_text *bytes, uint64_t number);
void aj_put_f64(aj_text *bytes, double number);
/* Its length as a u32, its bytes and a NUL. */
void aj_put_string(aj_text *bytes, const char *string);

/* The first fault sticks, and from then on every read gives 0 or "". */
typedef struct aj_reader {
    const unsigned char *at, *end;
    const char *fault;
    uint32_t version; /* of the bytes */
} aj_reader;

/* Checks the envelope, and points the reader at its contents. `name` is for messages. */
bool aj_wire_open(aj_reader *reader, const aj_envelope *envelope, const char *name,
                  const void *bytes, size_t length, aj_error *error);

/* Whether the reader is still sound, which it is not from now on unless `holds`. */
static inline bool aj_expect(aj_reader *reader, bool holds, const char *fault) {
    if (!holds && !reader->fault)
        reader->fault = fault;
    return holds && !reader->fault;
}

/* aj_expect, for that many more bytes. */
bool aj_has_left(aj_reader *reader, uint64_t size);

uint8_t aj_get_u8(aj_reader *reader);
uint32_t aj_get_u32(aj_reader *reader);
uint64_t aj_get_u64(aj_reader *reader);
double aj_get_f64(aj_reader *reader);
/* Points into the bytes being read. */
const char *aj_get_string(aj_reader *reader);
/* A u32 that counts items of at least `item_size` bytes, so it is safe to allocate for. */
uint32_t aj_get_count(aj_reader *reader, size_t item_size);

#endif
