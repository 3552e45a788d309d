/* What the library calls back into, for an op made of C++ functions. Nothing here is for users. */
#ifndef ADJOIN_MACROS_HPP
#define ADJOIN_MACROS_HPP

#include <adjoin/apply.hpp>

#include <functional>

namespace adjoin::detail {

/* The op's `data`. Each function takes its arguments in a row. */
struct op_functions {
    std::function<array(const aj_operand *arguments)> body;
    std::function<array(aj_call *call)> rule;
    std::function<void(const double *arguments, double *results)> native;
    bool gives_array = false;
    size_t native_results = 1;
};

inline const op_functions &functions_of(void *data) noexcept {
    return *static_cast<const op_functions *>(data);
}

/* Copies of the arguments in which each recorded value is a node of `tape`. */
inline std::vector<array> stand_ins(const aj_call &call, aj_tape *tape) {
    std::vector<array> copies;
    for (size_t p = 0; p < call.op->parameter_count; p++) {
        const aj_operand &given = call.arguments[p];
        reals items = given.is_array ? from_operand<reals>(given) : reals{given.value};
        for (real &item : items)
            item = item.is_known() ? item : real(aj_constant(tape, 1));
        copies.emplace_back(items);
    }
    return copies;
}

/* Runs the body on a tape of its own, where any other recorded value stands out: it either comes
 * back in the result, or is mixed with this tape's values, which fails both tapes. */
inline bool captures_recorded_values(const aj_call &call) {
    tape_owner rehearsal = new_tape(aj_tape_ops(call.tape));
    std::vector<array> copies = stand_ins(call, rehearsal.get());
    std::vector<aj_operand> arguments;
    for (size_t p = 0; p < copies.size(); p++)
        arguments.push_back(call.arguments[p].is_array ? to_operand(copies[p])
                                                       : to_operand(real(*copies[p].data())));
    try {
        array result = functions_of(call.data).body(arguments.data());
        for (size_t i = 0; i < result.size(); i++)
            if (result.data()[i].tape && result.data()[i].tape != rehearsal.get())
                return true;
    } catch (const error &) { /* if it is the body's own, the true expansion meets it again */
    }
    return aj_tape_cause(call.tape) != nullptr;
}

template <class Record> void without_throwing(aj_call *call, Record record) noexcept {
    try {
        record();
    } catch (...) {
        catcher::keep();
        aj_tape_fail(call->tape, current_message());
    }
}

inline void expand_body(aj_call *call) noexcept {
    without_throwing(call, [call] {
        const op_functions &op = functions_of(call->data);
        if (op.rule && captures_recorded_values(*call))
            throw error(std::string("the op '") + call->op->name +
                        "' has a rule, so a recorded value that it captures would lose its Greeks; "
                        "pass that value as an argument");
        array result = op.body(call->arguments);
        aj_return(call, op.gives_array ? to_operand(result) : to_operand(real(*result.data())));
    });
}

inline void expand_rule(aj_call *call) noexcept {
    without_throwing(call,
                     [call] { aj_return(call, to_operand(functions_of(call->data).rule(call))); });
}

inline void call_native(const double *arguments, size_t, double *results, void *data) noexcept {
    const op_functions &op = functions_of(data);
    try {
        op.native(arguments, results);
    } catch (...) {
        catcher::keep_from_native();
        for (size_t i = 0; i < op.native_results; i++)
            results[i] = std::numeric_limits<double>::quiet_NaN();
    }
}

} // namespace adjoin::detail

#endif
