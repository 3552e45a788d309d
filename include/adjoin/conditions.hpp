/* Comparing reals, and choosing by the result. Each function has a form for `bool` and `double`,
 * so that one template serves both number types. */
#ifndef ADJOIN_CONDITIONS_HPP
#define ADJOIN_CONDITIONS_HPP

#include <adjoin/predicates.h>
#include <adjoin/real.hpp>

namespace adjoin {

/* It may hold on some paths and not on others, so it does not convert to bool, and an `if` on one
 * does not compile. Use `where` or `branch`. In arithmetic it is 1 or 0. */
class condition {
  public:
    template <class Bool, class = std::enable_if_t<std::is_same_v<Bool, bool>>>
    condition(Bool holds) noexcept : predicate_(aj_truth(holds)) {}
    condition(aj_predicate predicate) noexcept : predicate_(predicate) {}
    operator real() const noexcept { return aj_indicator(predicate_); }

    aj_predicate get() const noexcept { return predicate_; }

  private:
    aj_predicate predicate_;
};

inline condition operator<(real a, real b) noexcept { return aj_less(a, b); }
inline condition operator>(real a, real b) noexcept { return aj_greater(a, b); }
inline condition operator<=(real a, real b) noexcept { return aj_at_most(a, b); }
inline condition operator>=(real a, real b) noexcept { return aj_at_least(a, b); }
/* Only for counts and flags: a value with a slope fails the tape. */
inline condition operator==(real a, real b) noexcept { return aj_equal(a, b); }
inline condition operator!=(real a, real b) noexcept { return aj_not(aj_equal(a, b)); }

/* Both sides are always recorded. */
inline condition operator&&(condition p, condition q) noexcept { return aj_and(p.get(), q.get()); }
inline condition operator||(condition p, condition q) noexcept { return aj_or(p.get(), q.get()); }
inline condition operator!(condition p) noexcept { return aj_not(p.get()); }

/* `a` where the condition holds, and else `b`. Greeks include the jump between them. */
inline real where(condition p, real a, real b) noexcept { return aj_where(p.get(), a, b); }
inline double where(bool p, double a, double b) noexcept { return p ? a : b; }

/* A promise that what is chosen by this comparison does not jump, so no jump is sought. */
inline condition continuous(condition p) noexcept { return aj_continuous(p.get()); }
inline bool continuous(bool p) noexcept { return p; }

/* One on plain numbers throws at once, and one on inputs refuses any run that breaks it. For one
 * on draws, a result warns of the share of paths that break it. */
inline void require(condition p, const std::string &message) {
    aj_value margin = aj_margin(p.get());
    if (!margin.tape && !(margin.number > 0))
        throw error(message);
    aj_require(margin.tape, margin, message.c_str());
    detail::check(margin.tape);
}

/* While it lives, requirements and the domains of ops hold only where the condition does, and fits
 * are over just those paths. A condition on plain numbers has no tape, and so guards nothing. */
class guard {
  public:
    explicit guard(condition p) noexcept
        : tape_(p.get().margin.tape), outer_(aj_tape_guard(tape_)) {
        aj_tape_set_guard(tape_, aj_and(outer_, p.get()));
    }
    guard(const guard &) = delete;
    guard &operator=(const guard &) = delete;
    ~guard() { aj_tape_set_guard(tape_, outer_); }

  private:
    aj_tape *tape_;
    aj_predicate outer_;
};

namespace detail {

template <class Side> real under(condition p, Side &side) {
    guard only(p);
    return side();
}

} // namespace detail

/* `where` for sides that are valid only when chosen: each is a function, called under its guard.
 * Both are called unless the condition is known, so they should assign to nothing outside. */
template <class Then, class Otherwise> real branch(condition p, Then then, Otherwise otherwise) {
    if (!p.get().margin.tape) {
        double holds = real(p).number(); /* or NaN, which passes on */
        return holds == 1 ? real(then()) : holds == 0 ? real(otherwise()) : real(holds);
    }
    real a = detail::under(p, then);
    real b = detail::under(!p, otherwise);
    return where(p, a, b);
}

template <class Then, class Otherwise> auto branch(bool p, Then then, Otherwise otherwise) {
    using number = decltype(then() + otherwise());
    return p ? number(then()) : number(otherwise());
}

} // namespace adjoin

#endif
