#include "base/wire.h"

#include "base/memory.h"

#include <endian.h>
#include <inttypes.h>
#include <xxhash.h>

static void put(aj_text *bytes, uint64_t number, size_t size) {
    uint64_t little = htole64(number);
    aj_text_bytes(bytes, &little, size);
}

void aj_put_u8(aj_text *bytes, uint8_t number) { put(bytes, number, sizeof number); }
void aj_put_u32(aj_text *bytes, uint32_t number) { put(bytes, number, sizeof number); }
void aj_put_u64(aj_text *bytes, uint64_t number) { put(bytes, number, sizeof number); }

void aj_put_f64(aj_text *bytes, double number) { aj_put_u64(bytes, aj_bits_of(number)); }

void aj_put_string(aj_text *bytes, const char *string) {
    size_t length = strlen(string);
    aj_put_u32(bytes, (uint32_t)length);
    aj_text_bytes(bytes, string, length + 1);
}

void aj_wire_begin(aj_text *bytes, const aj_envelope *envelope) {
    aj_text_bytes(bytes, envelope->signature, AJ_SIGNATURE_SIZE);
    aj_put_u32(bytes, envelope->version);
    aj_put_u64(bytes, 0); /* the length, which sealing fills in */
}

char *aj_wire_seal(aj_text *bytes, size_t *length, aj_error *error) {
    if (!bytes->failed) {
        uint64_t total = htole64(bytes->length + AJ_ENVELOPE_TAIL);
        memcpy(bytes->data + AJ_ENVELOPE_HEAD - sizeof total, &total, sizeof total);
        aj_put_u64(bytes, XXH64(bytes->data, bytes->length, 0));
    }
    *length = bytes->length;
    return aj_text_take(bytes, error);
}

bool aj_has_left(aj_reader *reader, uint64_t size) {
    return aj_expect(reader, size <= (size_t)(reader->end - reader->at),
                     "something runs past the end");
}

static uint64_t get(aj_reader *reader, size_t size) {
    uint64_t little = 0;
    if (aj_has_left(reader, size)) {
        memcpy(&little, reader->at, size);
        reader->at += size;
    }
    return le64toh(little);
}

uint8_t aj_get_u8(aj_reader *reader) { return (uint8_t)get(reader, sizeof(uint8_t)); }
uint32_t aj_get_u32(aj_reader *reader) { return (uint32_t)get(reader, sizeof(uint32_t)); }
uint64_t aj_get_u64(aj_reader *reader) { return get(reader, sizeof(uint64_t)); }
double aj_get_f64(aj_reader *reader) { return aj_double_of(aj_get_u64(reader)); }

const char *aj_get_string(aj_reader *reader) {
    uint64_t length = aj_get_u32(reader);
    const char *string = (const char *)reader->at;
    if (!aj_has_left(reader, length + 1) ||
        !aj_expect(reader, strnlen(string, length + 1) == length,
                   "a string does not end where its length says"))
        return "";
    reader->at += length + 1;
    return string;
}

uint32_t aj_get_count(aj_reader *reader, size_t item_size) {
    uint32_t count = aj_get_u32(reader);
    return aj_has_left(reader, (uint64_t)count * item_size) ? count : 0;
}

/* Every version has the same envelope, so damage is never mistaken for a newer format. */
static bool is_whole(aj_reader *reader, const unsigned char *start, const char *what,
                     const char *name, aj_error *error) {
    size_t length = (size_t)(reader->end - start);
    uint64_t stated = aj_get_u64(reader);
    if (stated != length)
        return aj_fail(error, AJ_INVALID, "%s: the %s is %s: it has %zu bytes, and says %" PRIu64,
                       name, what, stated > length ? "truncated" : "damaged", length, stated);
    reader->end -= AJ_ENVELOPE_TAIL;
    aj_reader tail = {.at = reader->end, .end = start + length};
    return aj_get_u64(&tail) == XXH64(start, length - AJ_ENVELOPE_TAIL, 0) ||
           aj_fail(error, AJ_INVALID, "%s: the %s is damaged or altered: its checksum is wrong",
                   name, what);
}

bool aj_wire_open(aj_reader *reader, const aj_envelope *envelope, const char *name,
                  const void *bytes, size_t length, aj_error *error) {
    const unsigned char *start = bytes;
    if (!length || memcmp(start, envelope->signature, aj_smaller(length, AJ_SIGNATURE_SIZE)) != 0)
        return aj_fail(error, AJ_INVALID, "%s: not a %s, or a damaged one: its signature is wrong",
                       name, envelope->what);
    if (length < AJ_ENVELOPE_HEAD + AJ_ENVELOPE_TAIL)
        return aj_fail(error, AJ_INVALID, "%s: the %s is truncated: it has only %zu bytes", name,
                       envelope->what, length);
    *reader = (aj_reader){.at = start + AJ_SIGNATURE_SIZE, .end = start + length};
    uint32_t version = reader->version = aj_get_u32(reader);
    bool whole = is_whole(reader, start, envelope->what, name, error);
    if (version >= 1 && version <= envelope->version)
        return whole;
    return aj_fail(error, AJ_INVALID,
                   "%s: the %s has format version %u, and Adjoin " AJ_VERSION " reads %s %u; %s",
                   name, envelope->what, version,
                   envelope->version > 1 ? "versions 1 to" : "version", envelope->version,
                   whole && version > envelope->version ? "it needs a newer Adjoin"
                                                        : "it is also damaged or altered");
}
