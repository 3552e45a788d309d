/* How to compile and run. Each struct is the C one, starting from its defaults, in which C++ types
 * take the place of the strings, lists and callbacks. */
#ifndef ADJOIN_OPTIONS_HPP
#define ADJOIN_OPTIONS_HPP

#include <adjoin/error.hpp>
#include <adjoin/run.h>

#include <functional>
#include <map>
#include <optional>
#include <vector>

namespace adjoin {

using names = std::vector<std::string>;
/* Values by the name of the input. Those not named keep their recorded values. */
using bindings = std::map<std::string, double>;

struct compile_options : aj_compile_options {
    compile_options() : aj_compile_options(aj_compile_defaults()) {}

    std::string backend = "auto";
    std::optional<names> greeks, greeks_of; /* all, unless given */
};

struct run_options : aj_run_options {
    run_options() : aj_run_options(aj_run_defaults()) {}

    bindings inputs;
    std::function<bool(double fraction_done)> progress; /* false, or an exception, cancels */
};

namespace detail {

/* These all borrow from their arguments. */

/* It ends in a null, so that even an empty list has an address. */
inline std::vector<const char *> c_names(const names &list) {
    std::vector<const char *> pointers(list.size() + 1);
    for (size_t i = 0; i < list.size(); i++)
        pointers[i] = list[i].c_str();
    return pointers;
}

inline std::vector<aj_binding> c_bindings(const bindings &inputs) {
    std::vector<aj_binding> list;
    list.reserve(inputs.size());
    for (const auto &[name, value] : inputs)
        list.push_back({name.c_str(), value});
    return list;
}

class c_compile_options {
  public:
    explicit c_compile_options(const compile_options &given) : options_(given) {
        options_.backend = given.backend.c_str();
        if (given.greeks) {
            greeks_ = c_names(*given.greeks);
            options_.greeks = greeks_.data();
            options_.greek_count = given.greeks->size();
        }
        if (given.greeks_of) {
            greeks_of_ = c_names(*given.greeks_of);
            options_.greeks_of = greeks_of_.data();
            options_.greeks_of_count = given.greeks_of->size();
        }
    }
    c_compile_options(const c_compile_options &) = delete;

    const aj_compile_options *get() const noexcept { return &options_; }

  private:
    aj_compile_options options_;
    std::vector<const char *> greeks_, greeks_of_;
};

class c_run_options {
  public:
    explicit c_run_options(const run_options &given)
        : given_(given), options_(given), inputs_(c_bindings(given.inputs)) {
        options_.inputs = inputs_.data();
        options_.input_count = inputs_.size();
        options_.progress = given.progress ? report : nullptr;
        options_.progress_data = this;
    }
    c_run_options(const c_run_options &) = delete;

    const aj_run_options *get() const noexcept { return &options_; }

  private:
    static bool report(double fraction_done, void *self) noexcept {
        try {
            return static_cast<c_run_options *>(self)->given_.progress(fraction_done);
        } catch (...) {
            catcher::keep();
            return false;
        }
    }

    const run_options &given_;
    aj_run_options options_;
    std::vector<aj_binding> inputs_;
};

} // namespace detail
} // namespace adjoin

#endif
