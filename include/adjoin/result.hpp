/* The figures of a run. A name that the tape lacks, or a Greek that was not asked for, throws. */
#ifndef ADJOIN_RESULT_HPP
#define ADJOIN_RESULT_HPP

#include <adjoin/error.hpp>
#include <adjoin/run.h>
#include <adjoin/solve.h>

#include <cmath>
#include <map>
#include <vector>

namespace adjoin {

/* A `value` and its standard `error`. */
using estimate = aj_estimate;

/* A reason to doubt a figure. The library prints nothing, so show these to your user. */
struct warning {
    std::string kind, message, file;
    int line = 0;
};

namespace detail {

/* What a C function gives for 0, 1 and so on, until null. */
template <class Item, class Handle>
std::vector<Item> each(const Item *(*item_at)(const Handle *, size_t), const Handle *handle) {
    std::vector<Item> items;
    while (const Item *item = item_at(handle, items.size()))
        items.push_back(*item);
    return items;
}

inline std::vector<warning> copies_of(const std::vector<aj_warning> &warnings) {
    std::vector<warning> copies;
    copies.reserve(warnings.size());
    for (const aj_warning &it : warnings)
        copies.push_back({it.kind, it.message, it.file ? it.file : "", it.line});
    return copies;
}

/* Those of a kernel, and then those of what it ran. */
inline std::vector<warning> warnings(const aj_kernel *kernel, const std::vector<aj_warning> &own) {
    std::vector<aj_warning> all = each(aj_kernel_warning, kernel);
    all.insert(all.end(), own.begin(), own.end());
    return copies_of(all);
}

inline size_t found(size_t number, const char *what, const std::string &name) {
    if (number == AJ_NOT_FOUND)
        throw error(std::string("there is no ") + what + " named '" + name + "'");
    return number;
}

inline size_t input_number(const aj_kernel *kernel, const std::string &name) {
    return found(aj_tape_find_input(aj_kernel_about(kernel)->tape, name.c_str()), "input", name);
}

inline size_t output_number(const aj_kernel *kernel, const std::string &name) {
    return found(aj_tape_find_output(aj_kernel_about(kernel)->tape, name.c_str()), "output", name);
}

inline bool is_among(size_t number, const size_t *numbers, size_t count) noexcept {
    for (size_t i = 0; i < count; i++)
        if (numbers[i] == number)
            return true;
    return false;
}

inline void need_greek(const aj_kernel *kernel, const std::string &output,
                       const std::string &input) {
    const aj_kernel_info *about = aj_kernel_about(kernel);
    if (!aj_kernel_has_greeks(kernel, output_number(kernel, output)) ||
        !is_among(input_number(kernel, input), about->greeks, about->greek_count))
        throw error("the compile options left out the Greek of '" + output + "' by '" + input +
                    "'");
}

} // namespace detail

/* It needs neither its kernel nor its tape, and copies share it. */
class result {
  public:
    explicit result(std::shared_ptr<const aj_result> handle) : handle_(std::move(handle)) {}

    estimate value(const std::string &output) const {
        return aj_result_value_at(get(), detail::output_number(kernel(), output));
    }

    /* NaN if it is not finite. */
    estimate greek(const std::string &output, const std::string &input) const {
        estimate figure = aj_result_greek(get(), output.c_str(), input.c_str());
        if (std::isnan(figure.value))
            detail::need_greek(kernel(), output, input);
        return figure;
    }

    /* All that were asked for, by the name of the input. */
    std::map<std::string, estimate> greeks(const std::string &output) const {
        const aj_kernel_info *compiled = aj_kernel_about(kernel());
        std::map<std::string, estimate> figures;
        for (size_t g = 0; g < compiled->greek_count; g++) {
            const char *input = aj_tape_input_name(compiled->tape, compiled->greeks[g]);
            figures[input] = greek(output, input);
        }
        return figures;
    }

    /* The kernel's, and the run's own. */
    std::vector<warning> warnings() const {
        return detail::warnings(kernel(), detail::each(aj_result_warning, get()));
    }

    /* What these two point to lasts as long as the result. */
    std::vector<aj_solve_report> solves() const { return detail::each(aj_result_solve, get()); }
    const aj_run_info &about() const noexcept { return *aj_result_about(get()); }

    const aj_result *get() const noexcept { return handle_.get(); }

  private:
    const aj_kernel *kernel() const noexcept { return about().kernel; }

    std::shared_ptr<const aj_result> handle_;
};

} // namespace adjoin

#endif
