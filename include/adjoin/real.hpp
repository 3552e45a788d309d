/* The number type that records its arithmetic. */
#ifndef ADJOIN_REAL_HPP
#define ADJOIN_REAL_HPP

#include <adjoin/error.hpp>
#include <adjoin/ops.h>

#include <initializer_list>
#include <iterator>
#include <limits>
#include <vector>

namespace adjoin {

/* A plain number, or a value on a tape. Like an iterator, it is cheap to copy and must not be used
 * once its tape is gone. */
class real {
  public:
    constexpr real(double number = 0) noexcept : value_{nullptr, number, 0} {}
    constexpr real(aj_value value) noexcept : value_(value) {}
    constexpr operator aj_value() const noexcept { return value_; }

    /* Whether it is a plain number, into which no input or draw went. */
    constexpr bool is_known() const noexcept { return !value_.tape; }
    bool is_random() const noexcept { return aj_is_random(value_); }

    double number() const {
        if (!is_known())
            throw error("this value depends on an input or a draw, so it has no number while "
                        "recording; make it an output, and read that from a run");
        return value_.number;
    }

    real &operator+=(real b) noexcept { return *this = aj_add(value_, b); }
    real &operator-=(real b) noexcept { return *this = aj_sub(value_, b); }
    real &operator*=(real b) noexcept { return *this = aj_mul(value_, b); }
    real &operator/=(real b) noexcept { return *this = aj_div(value_, b); }

  private:
    aj_value value_;
};

using reals = std::vector<real>;

inline real operator+(real x) noexcept { return x; }
inline real operator-(real x) noexcept { return aj_neg(x); }
inline real operator+(real a, real b) noexcept { return a += b; }
inline real operator-(real a, real b) noexcept { return a -= b; }
inline real operator*(real a, real b) noexcept { return a *= b; }
inline real operator/(real a, real b) noexcept { return a /= b; }

/* The value with no derivative. */
inline real stop(real x) noexcept { return aj_stop(x); }
inline double stop(double x) noexcept { return x; }

/* An argument that is an array. Pass a list in braces, or any range of reals or numbers. */
class array {
  public:
    array(std::initializer_list<real> items) : items_(items.begin(), items.end()) {}

    template <class Range, class = decltype(real(*std::begin(std::declval<const Range &>())))>
    array(const Range &items) {
        for (real item : items)
            items_.push_back(item);
    }

    const aj_value *data() const noexcept { return items_.data(); }
    aj_value *data() noexcept { return items_.data(); }
    size_t size() const noexcept { return items_.size(); }

  private:
    std::vector<aj_value> items_;
};

namespace detail {

/* Throws the tape's first error, if there is a tape and it has one. */
inline void check(const aj_tape *tape) {
    if (tape && aj_tape_cause(tape))
        checked(aj_tape_ok, tape);
}

/* The same for the tape of a value that was just recorded. */
inline real recorded(aj_value value) {
    check(value.tape);
    return value;
}

} // namespace detail
} // namespace adjoin

/* Without this, a template's numeric_limits<T>::epsilon() would be 0. */
template <> struct std::numeric_limits<adjoin::real> : std::numeric_limits<double> {};

#endif
