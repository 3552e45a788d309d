/* Applying an op of the C library to C++ values. Nothing here is for users. */
#ifndef ADJOIN_APPLY_HPP
#define ADJOIN_APPLY_HPP

#include <adjoin/real.hpp>

namespace adjoin::detail {

using operands = std::initializer_list<aj_operand>;
using tape_owner = owner<aj_tape, aj_tape_free>;

inline tape_owner new_tape(const aj_ops *ops) { return tape_owner(allocated(aj_tape_new(ops))); }

inline aj_operand to_operand(real x) noexcept { return aj_scalar(x); }
inline aj_operand to_operand(const array &x) noexcept { return aj_array(x.data(), x.size()); }

/* `Value` is real or reals. An op that fails gives a number, which is no elements. */
template <class Value> Value from_operand(const aj_operand &operand) {
    if constexpr (std::is_same_v<Value, real>)
        return operand.value;
    else
        return operand.is_array ? reals(operand.items, operand.items + operand.count) : reals();
}

inline double to_plain(real x) { return x.number(); }

inline std::vector<double> to_plain(const reals &x) {
    std::vector<double> numbers;
    numbers.reserve(x.size());
    for (real item : x)
        numbers.push_back(item.number());
    return numbers;
}

/* Null if all are plain numbers. */
inline aj_tape *tape_of(operands arguments) noexcept {
    for (const aj_operand &argument : arguments) {
        const aj_value *items = argument.is_array ? argument.items : &argument.value;
        for (size_t i = 0; i < argument.count; i++)
            if (items[i].tape)
                return items[i].tape;
    }
    return nullptr;
}

inline void free_operand(const aj_operand *operand) noexcept { aj_operand_free(*operand); }

template <class Result> Result apply(aj_tape *tape, const aj_op *op, operands arguments) {
    catcher catcher;
    const aj_operand result = aj_apply(tape, op, arguments.begin(), arguments.size());
    owner<const aj_operand, free_operand> items(&result);
    catcher.rethrow_any();
    check(tape);
    return from_operand<Result>(result);
}

class standard_op {
  public:
    explicit standard_op(const char *name) : op_(checked(aj_ops_find, nullptr, name)) {}

    /* Plain numbers outside the domain give NaN, as they do to std::log. */
    template <class... Arguments> real number(const Arguments &...given) const {
        operands arguments = {to_operand(given)...};
        return apply<real>(tape_of(arguments), op_, arguments);
    }

    /* A failure has no length to fill with NaN, so it is repeated on a tape that can say why. */
    template <class... Arguments> reals numbers(const Arguments &...given) const {
        operands arguments = {to_operand(given)...};
        reals result = apply<reals>(tape_of(arguments), op_, arguments);
        if (result.empty() && !tape_of(arguments))
            apply<reals>(new_tape(nullptr).get(), op_, arguments);
        return result;
    }

  private:
    const aj_op *op_;
};

} // namespace adjoin::detail

#endif
