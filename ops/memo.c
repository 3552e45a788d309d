#include "ops/memo.h"

#include "base/digest.h"

static void add_value(aj_digest *digest, aj_value value) {
    aj_digest_word(digest, (uintptr_t)value.tape);
    aj_digest_word(digest, value.tape ? value.node : aj_bits_of(value.number));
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

static aj_memo_entry work_on_own_domain(aj_call *call, aj_array_work work,
                                        const aj_operand *arrays) {
    aj_value *domain = aj_call_domain(call), outer = *domain;
    *domain = aj_number(0);
    aj_memo_entry entry = {.memo = work(call, arrays)};
    entry.domain = *domain;
    *domain = outer;
    return entry;
}

/* Under a guard, the work's requirements are kept back, since later calls will have other guards.
 */
static aj_memo_entry do_work(aj_call *call, aj_array_work work, const aj_operand *arrays) {
    aj_tape *tape = call->tape;
    if (aj_always_holds(tape->guard))
        return work_on_own_domain(call, work, arrays);
    aj_deferred kept = {0}, *outer = tape->deferred;
    tape->deferred = &kept;
    aj_memo_entry entry = work_on_own_domain(call, work, arrays);
    tape->deferred = outer;
    if (kept.count) {
        entry.requirements =
            aj_arena_copy(&tape->arena, kept.items, kept.count, sizeof *kept.items);
        if (aj_tape_allocated(tape, entry.requirements != NULL))
            entry.requirement_count = kept.count;
    }
    free(kept.items);
    return entry;
}

static aj_memo recall(aj_call *call, aj_memo_entry *entry) {
    aj_tape *tape = call->tape;
    aj_call_narrow_domain(call, entry->domain);
    for (size_t i = 0; i < entry->requirement_count && aj_tape_recording(tape); i++) {
        const aj_requirement *kept = &entry->requirements[i];
        aj_need(call, kept->condition, tape->strings.items[kept->message]);
    }
    if (aj_always_holds(tape->guard))
        entry->requirement_count = 0;
    return entry->memo;
}

aj_memo aj_call_once(aj_call *call, aj_array_work work, const aj_operand *arrays, size_t count) {
    aj_tape *tape = call->tape;
    if (!tape)
        return work(call, arrays);
    char key[AJ_DIGEST_SIZE];
    make_key(work, arrays, count, key);
    size_t known = aj_names_find(&tape->memo_keys, key);
    if (known != AJ_NOT_FOUND)
        return recall(call, &tape->memos.items[known]);
    aj_memo_entry entry = do_work(call, work, arrays);
    if (aj_tape_recording(tape))
        aj_tape_allocated(tape, aj_push(&tape->memos, entry) &&
                                    aj_names_add(&tape->memo_keys, key) != AJ_NOT_FOUND);
    return recall(call, &entry);
}

aj_value *aj_call_keep(aj_call *call, size_t count) {
    if (!call->tape)
        return aj_call_scratch(call, count);
    aj_value *values = aj_arena_array(&call->tape->arena, count, aj_value);
    aj_tape_allocated(call->tape, values != NULL);
    return values;
}
