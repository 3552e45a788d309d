/* The tape that a valuation is recorded on. */
#ifndef ADJOIN_TAPE_HPP
#define ADJOIN_TAPE_HPP

#include <adjoin/dates.hpp>
#include <adjoin/market.hpp>
#include <adjoin/ops.hpp>
#include <adjoin/run.hpp>
#include <adjoin/save.h>
#include <adjoin/script.h>

namespace adjoin {

/* It can be moved but not copied, and one thread records on it at a time.
 *
 * Arithmetic never throws: its error, such as values from two tapes, comes out of the next call
 * here. A tape keeps its first error, so one that has failed stays failed. */
class tape {
  public:
    tape() : tape(std::vector<any_op>()) {}
    /* The tape and its kernels keep these ops alive. Native ops must be among them. */
    explicit tape(const std::vector<any_op> &ops)
        : ops_(detail::registry_of(ops)), handle_(detail::new_tape(ops_.get())) {}

    /* From a file that is a script or a saved tape, which may call these ops by name. */
    static tape open(const std::string &path, const market &values = {},
                     const std::vector<any_op> &ops = {}) {
        tape made(ops);
        made.handle_ = own<aj_tape_free>(aj_tape_open, path.c_str(), made.ops_.get(), values.get());
        return made;
    }

    /* The same from the text of a script. */
    static tape script(const std::string &text, const market &values = {},
                       const std::vector<any_op> &ops = {}) {
        tape made(ops);
        made.handle_ = own<aj_tape_free>(aj_script_record_text, "<script>", text.data(),
                                         text.size(), made.ops_.get(), values.get());
        return made;
    }

    /* An input gets a Greek and can change between runs. That of a date is per day. */
    real input(const std::string &name, double value) {
        return recorded(aj_input(get(), name.c_str(), value));
    }

    date input(const std::string &name, date value) {
        return recorded(aj_date_input(get(), name.c_str(), value.get()));
    }

    /* The elements are named as "vol[0]", or as "spot[SPX]" if they have labels. */
    reals inputs(const std::string &name, const std::vector<double> &values,
                 const names &labels = {}) {
        axis along(name, values.size(), labels);
        std::vector<aj_value> elements(values.size());
        aj_input_array(get(), name.c_str(), along.get(), 1, values.data(), elements.data());
        return recorded(reals(elements.begin(), elements.end()));
    }

    void output(const std::string &name, real value) {
        aj_output(get(), name.c_str(), value);
        check();
    }

    void outputs(const std::string &name, const array &values, const names &labels = {}) {
        axis along(name, values.size(), labels);
        aj_output_array(get(), name.c_str(), along.get(), 1, values.data());
        check();
    }

    /* Draws are numbered in the order recorded. C++ leaves the order of operands open, so make one
     * per statement if a seed must give the same figures under every compiler. */
    real normal() { return recorded(aj_normal(get())); }
    real uniform() { return recorded(aj_uniform(get())); }

    reals normals(size_t count) {
        reals draws(count);
        for (real &draw : draws)
            draw = normal();
        return draws;
    }

    /* Where `residuals(x)` is 0, or least in squares if there are more of them than unknowns. It is
     * found before each run and has exact derivatives. `residuals` is called once, and gives a real
     * or any range of them. Nothing in it may depend on a draw. */
    template <class Residuals>
    reals solve(const std::string &name, const array &guess, Residuals residuals) {
        array x = guess;
        aj_solve_begin(get(), name.c_str(), x.data(), x.size());
        check();
        try {
            match(detail::to_array(residuals(reals(x.data(), x.data() + x.size()))));
        } catch (...) {
            aj_tape_fail(get(), detail::current_message());
            throw;
        }
        aj_solve_end(get(), x.data(), x.size());
        return recorded(reals(x.data(), x.data() + x.size()));
    }

    /* The same for one unknown, which `residuals` takes as a real. */
    template <class Residuals>
    real solve_one(const std::string &name, real guess, Residuals residuals) {
        return solve(name, {guess}, [&](const reals &x) { return residuals(x[0]); })[0];
    }

    /* Errors and warnings name this line for all that is recorded until the next such call. */
    void locate(const char *file = __builtin_FILE(), int line = __builtin_LINE()) noexcept {
        aj_tape_locate(get(), file, line);
    }

    kernel compile(const compile_options &options = {}) const {
        check();
        detail::c_compile_options c(options);
        return kernel({checked(aj_compile, get(), c.get()),
                       [ops = ops_](aj_kernel *made) { aj_kernel_free(made); }});
    }

    void save(const std::string &path) const {
        check();
        checked(aj_tape_save, get(), path.c_str());
    }

    aj_tape *get() const noexcept { return handle_.get(); }

  private:
    /* It borrows the labels. */
    class axis {
      public:
        axis(const std::string &name, size_t length, const names &labels) {
            if (!labels.empty() && labels.size() != length)
                throw error("'" + name + "' has " + std::to_string(length) + " elements and " +
                            std::to_string(labels.size()) + " labels");
            for (const std::string &label : labels)
                labels_.push_back({AJ_TEXT_LABEL, label.c_str()});
            axis_ = {length, labels.empty() ? nullptr : labels_.data()};
        }

        const aj_axis *get() const noexcept { return &axis_; }

      private:
        std::vector<aj_axis_label> labels_;
        aj_axis axis_{};
    };

    void check() const {
        if (!handle_)
            throw error("this tape was moved from");
        detail::check(get());
    }

    template <class Value> Value recorded(Value value) const {
        check();
        return value;
    }

    void match(const array &residuals) {
        for (size_t i = 0; i < residuals.size(); i++)
            aj_solve_match(get(), residuals.data()[i], 0);
    }

    detail::registry ops_;
    detail::tape_owner handle_;
};

} // namespace adjoin

#endif
