#include "ops/memo.h"

#include "base/digest.h"

static void add_value(aj_digest *digest, aj_value value) {
    uint64_t identity = value.node;
    if (!value.tape)
        memcpy(&identity, &value.number, sizeof identity);
    aj_digest_word(digest, (uintptr_t)value.tape);
    aj_digest_word(digest, identity);
}

/* 128 bits of hash stand for the arrays, which need not outlast the call. */
static void make_key(aj_array_work work, const aj_operand *arrays, size_t count,
                     char key[AJ_DIGEST_SIZE]) {
    aj_digest digest;
    aj_digest_begin(&digest);
    aj_digest_word(&digest, (uintptr_t)work);
    for (size_t a = 0; a < count; a++) {
        aj_digest_word(&digest, arrays[a].count);
        for (size_t i = 0; i < arrays[a].count; i++)
            add_value(&digest, arrays[a].items[i]);
    }
    aj_digest_end(&digest, key);
}

aj_memo aj_call_once(aj_call *call, aj_array_work work, const aj_operand *arrays, size_t count) {
    aj_tape *tape = call->tape;
    if (!tape)
        return work(call, arrays);
    char key[AJ_DIGEST_SIZE];
    make_key(work, arrays, count, key);
    size_t known = aj_names_find(&tape->memo_keys, key);
    if (known != AJ_NOT_FOUND)
        return tape->memos.items[known];
    aj_memo memo = work(call, arrays);
    if (aj_tape_recording(tape))
        aj_tape_allocated(tape, aj_push(&tape->memos, memo) &&
                                    aj_names_add(&tape->memo_keys, key) != AJ_NOT_FOUND);
    return memo;
}

aj_value *aj_call_keep(aj_call *call, size_t count) {
    if (!call->tape)
        return aj_call_scratch(call, count);
    aj_value *values = aj_arena_array(&call->tape->arena, count, aj_value);
    aj_tape_allocated(call->tape, values != NULL);
    return values;
}
