/* A const in a saved tape. */
#include "engine/tape/format.h"

/* The bits of the byte that follows its name. */
enum { IS_ARRAY = 1, HAS_KINDS = 2 };

static void put_pair(aj_text *out, int16_t low, int16_t high) {
    aj_put_u32(out, (uint16_t)low | (uint32_t)(uint16_t)high << 16);
}

static void put_datum(aj_text *out, aj_datum datum) {
    switch (datum.kind) {
    case AJ_NUMBER_DATUM: aj_put_f64(out, datum.number); break;
    case AJ_DATE_DATUM: aj_put_u32(out, (uint32_t)datum.day); break;
    case AJ_TENOR_DATUM:
        put_pair(out, datum.tenor.years, datum.tenor.months);
        put_pair(out, datum.tenor.weeks, datum.tenor.days);
        break;
    case AJ_TEXT_DATUM: aj_put_string(out, datum.text); break;
    case AJ_MISSING_DATUM: break;
    }
}

void aj_put_const(aj_text *out, const aj_tape *tape, size_t index) {
    const aj_kept_const *kept = &tape->consts.items[index];
    aj_put_string(out, kept->setting.name);
    aj_put_u8(out, (kept->setting.is_array ? IS_ARRAY : 0) | (kept->data ? HAS_KINDS : 0));
    aj_put_u32(out, (uint32_t)kept->setting.count);
    for (size_t k = 0; k < kept->setting.count; k++) {
        aj_datum datum = aj_tape_const_datum(tape, index, k);
        if (kept->data)
            aj_put_u8(out, (uint8_t)datum.kind);
        put_datum(out, datum);
    }
}

static aj_tenor get_tenor(aj_reader *in) {
    uint64_t bits = aj_get_u64(in);
    return (aj_tenor){(int16_t)bits, (int16_t)(bits >> 16), (int16_t)(bits >> 32),
                      (int16_t)(bits >> 48)};
}

static aj_datum get_datum(aj_reader *in, uint8_t kind) {
    switch (kind) {
    case AJ_NUMBER_DATUM: return (aj_datum){AJ_NUMBER_DATUM, .number = aj_get_f64(in)};
    case AJ_DATE_DATUM: return (aj_datum){AJ_DATE_DATUM, .day = (int32_t)aj_get_u32(in)};
    case AJ_TENOR_DATUM: return (aj_datum){AJ_TENOR_DATUM, .tenor = get_tenor(in)};
    case AJ_TEXT_DATUM: return (aj_datum){AJ_TEXT_DATUM, .text = aj_get_string(in)};
    default: aj_expect(in, kind == AJ_MISSING_DATUM, "a const has an element of an unknown kind");
    }
    return (aj_datum){.kind = AJ_MISSING_DATUM};
}

void aj_get_const(aj_reader *in, aj_tape *tape) {
    aj_const shape = {.name = aj_get_string(in)};
    uint8_t bits = aj_get_u8(in), allowed = in->version >= 2 ? IS_ARRAY | HAS_KINDS : IS_ARRAY;
    bool has_kinds = bits & HAS_KINDS;
    shape.is_array = bits & IS_ARRAY;
    shape.count = aj_get_count(in, has_kinds ? 1 : sizeof(double));
    if (!aj_expect(in, !(bits & ~allowed) && (shape.is_array || shape.count == 1),
                   "a const is neither one number nor an array"))
        return;
    aj_datum *elements = calloc(shape.count + 1, sizeof *elements);
    for (size_t k = 0; elements && k < shape.count; k++)
        elements[k] = get_datum(in, has_kinds ? aj_get_u8(in) : AJ_NUMBER_DATUM);
    if (aj_tape_allocated(tape, elements != NULL) && !in->fault)
        aj_tape_keep_const(tape, shape, elements);
    free(elements);
    aj_expect(in, !has_kinds || aj_tape_const_data(tape, aj_tape_consts(tape) - 1),
              "a const of numbers alone lists their kinds");
}
