/* Saved tapes. Each input is also tried with its length and checksum put right, or nothing would
 * get past them. */
#include "tests/fuzz/fuzz.h"

#include <xxhash.h>

enum { LENGTH_AT = 12, FIELD_BYTES = 8 };

static void cube(const double *x, size_t count, double *y, void *data) {
    (void)count, (void)data;
    *y = *x * *x * *x;
}

static void no_slope(aj_call *call) { aj_return(call, aj_scalar(0)); }

/* The native op that inputs/tape/everything.tape calls. */
static aj_ops *new_ops(void) {
    aj_ops *ops = aj_ops_new();
    aj_op op = aj_op_defaults();
    op.name = "cube";
    op.parameters = &(aj_parameter){.name = "x"};
    op.parameter_count = 1;
    op.native = cube;
    op.rule = no_slope;
    op.version = 7;
    insist(aj_ops_add(ops, &op, NULL));
    return ops;
}

static void survives_saving(const aj_tape *tape, const aj_ops *ops) {
    size_t length;
    char *bytes = aj_tape_save_bytes(tape, &length, NULL);
    aj_tape *again = bytes ? aj_tape_load_bytes("again", bytes, length, ops, NULL) : NULL;
    insist(again);
    char before[AJ_HASH_SIZE], after[AJ_HASH_SIZE];
    aj_tape_hash(tape, before);
    aj_tape_hash(again, after);
    insist(strcmp(before, after) == 0);
    aj_tape_free(again);
    aj_string_free(bytes);
}

static void list_arrays(const aj_tape *tape, aj_array_role role, size_t bound) {
    aj_arrays *arrays = aj_tape_arrays(tape, role, NULL);
    insist(arrays);
    for (size_t i = 0; aj_arrays_at(arrays, i); i++) {
        const aj_array_info *array = aj_arrays_at(arrays, i);
        insist(array->elements || array->const_index < bound);
        for (size_t k = 0; array->elements && k < array->count; k++)
            insist(array->elements[k] < bound);
    }
    aj_arrays_free(arrays);
}

static void load(const uint8_t *bytes, size_t size) {
    static aj_ops *ops;
    ops = ops ? ops : new_ops();
    aj_error error = {0};
    aj_tape *tape = aj_tape_load_bytes("case.tape", bytes, size, ops, &error);
    if (!tape) {
        insist_refused(&error);
        return;
    }
    survives_saving(tape, ops);
    list_arrays(tape, AJ_INPUT_ARRAYS, aj_tape_inputs(tape));
    list_arrays(tape, AJ_OUTPUT_ARRAYS, aj_tape_outputs(tape));
    list_arrays(tape, AJ_CONST_ARRAYS, aj_tape_consts(tape));
    exercise(tape, "scalar");
    exercise(tape, "bytecode");
    aj_market *market = aj_market_new();
    aj_market_set(market, "w[0]=1", NULL);
    aj_bindings_free(aj_market_resolve(market, tape, NULL));
    aj_market_free(market);
    aj_tape_free(tape);
}

static void put(uint8_t *field, uint64_t number) {
    for (size_t i = 0; i < FIELD_BYTES; i++)
        field[i] = (uint8_t)(number >> 8 * i);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    load(data, size);
    if (size < LENGTH_AT + 2 * FIELD_BYTES)
        return 0;
    uint8_t *sealed = malloc(size);
    insist(sealed);
    memcpy(sealed, data, size);
    put(sealed + LENGTH_AT, size);
    put(sealed + size - FIELD_BYTES, XXH64(sealed, size - FIELD_BYTES, 0));
    if (memcmp(sealed, data, size) != 0)
        load(sealed, size);
    free(sealed);
    return 0;
}
