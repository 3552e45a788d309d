/* Exceptions from the library's errors, and owners for its handles. */
#ifndef ADJOIN_ERROR_HPP
#define ADJOIN_ERROR_HPP

#include <adjoin/base.h>

#include <exception>
#include <memory>
#include <new>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>

namespace adjoin {

/* Every failure but a lack of memory, which is std::bad_alloc. */
class error : public std::runtime_error {
  public:
    explicit error(const std::string &message, aj_status status = AJ_INVALID)
        : std::runtime_error(message), status_(status) {}

    aj_status status() const noexcept { return status_; }

  private:
    aj_status status_;
};

namespace detail {

/* Only inside a catch block, and the text lasts as long as the exception. */
inline const char *current_message() noexcept {
    try {
        throw;
    } catch (const std::exception &exception) {
        return exception.what();
    } catch (...) {
        return "an exception that is not a std::exception";
    }
}

/* An exception must not unwind through C. So a callback catches it and leaves it with the catcher
 * of the call in progress on its thread, which throws it again once the library has returned. */
class catcher {
  public:
    catcher() noexcept : outer_(std::exchange(innermost_, this)) {}
    catcher(const catcher &) = delete;
    catcher &operator=(const catcher &) = delete;
    ~catcher() { innermost_ = outer_; }

    static void keep() noexcept {
        if (innermost_ && !innermost_->exception_)
            innermost_->exception_ = std::current_exception();
    }

    /* A native op that throws gives NaN, which fails a run only if it reaches an output. The run
     * then replays that path on the caller's thread, so this hears of it. */
    static void keep_from_native() noexcept {
        if (innermost_)
            innermost_->from_native_ = std::current_exception();
    }

    void rethrow_any() const {
        if (exception_ || from_native_)
            std::rethrow_exception(exception_ ? exception_ : from_native_);
    }

    void finish(bool succeeded, const aj_error &failure) const {
        if (exception_)
            std::rethrow_exception(exception_);
        if (succeeded)
            return;
        if (failure.status == AJ_NO_MEMORY)
            throw std::bad_alloc();
        throw error(failure.message + native_cause(failure.status), failure.status);
    }

  private:
    std::string native_cause(aj_status status) const {
        if (!from_native_ || status != AJ_NOT_FINITE)
            return "";
        try {
            std::rethrow_exception(from_native_);
        } catch (...) {
            return std::string(". A native op threw: ") + current_message();
        }
    }

    static inline thread_local catcher *innermost_ = nullptr;
    catcher *outer_;
    std::exception_ptr exception_, from_native_;
};

template <auto release> struct releaser {
    template <class Handle> void operator()(Handle *handle) const noexcept { release(handle); }
};

} // namespace detail

template <class Handle, auto release>
using owner = std::unique_ptr<Handle, detail::releaser<release>>;

/* Calls a C function that takes an error last, and throws if it fails. */
template <class Function, class... Arguments>
auto checked(Function function, Arguments... arguments) {
    detail::catcher catcher;
    aj_error failure;
    auto result = function(arguments..., &failure);
    catcher.finish(static_cast<bool>(result), failure);
    return result;
}

/* The same for one that makes a handle: `own<aj_draws_free>(aj_draws_read, "z.npy")`. */
template <auto release, class Function, class... Arguments>
auto own(Function function, Arguments... arguments) {
    owner<std::remove_pointer_t<decltype(function(arguments..., nullptr))>, release> handle;
    checked([&](aj_error *failure) {
        handle.reset(function(arguments..., failure));
        return handle != nullptr;
    });
    return handle;
}

namespace detail {

/* For a constructor that fails only without memory. */
template <class Handle> Handle *allocated(Handle *handle) {
    if (!handle)
        throw std::bad_alloc();
    return handle;
}

} // namespace detail
} // namespace adjoin

#endif
