/* P&L explain: the change in each output between two markets, split among the inputs, as in
 * explain.h. */
#ifndef ADJOIN_EXPLAIN_HPP
#define ADJOIN_EXPLAIN_HPP

#include <adjoin/explain.h>
#include <adjoin/tape.hpp>

namespace adjoin {

struct explain_options {
    compile_options compile;
    run_options run;   /* its inputs hold in both markets */
    bindings from, to; /* those that differ in one market */
};

/* The tapes are one valuation, recorded under each market, and may be the same tape. */
class explanation {
  public:
    explanation(const tape &from, const tape &to, const explain_options &given = {}) {
        detail::c_compile_options compile(given.compile);
        detail::c_run_options run(given.run);
        std::vector<aj_binding> before = detail::c_bindings(given.from);
        std::vector<aj_binding> after = detail::c_bindings(given.to);
        aj_explain_options options = aj_explain_defaults();
        options.compile = compile.get();
        options.run = run.get();
        options.from_inputs = before.data();
        options.from_input_count = before.size();
        options.to_inputs = after.data();
        options.to_input_count = after.size();
        handle_ = own<aj_explanation_free>(aj_explain, from.get(), to.get(), &options);
    }

    /* It has `from`, `to`, `change` and `unexplained`. */
    const aj_explained_output &totals(const std::string &output) const {
        return *aj_explain_output(get(), number_of(output));
    }

    /* By the name of the input or array, or "today". With `unexplained` they sum to the change. */
    std::map<std::string, estimate> parts(const std::string &output) const {
        size_t number = number_of(output);
        std::map<std::string, estimate> figures;
        for (size_t p = 0; const aj_explained_part *part = aj_explain_part(get(), number, p); p++)
            figures[part->name] = part->estimate;
        return figures;
    }

    std::vector<warning> warnings() const {
        return detail::copies_of(detail::each(aj_explain_warning, get()));
    }

    std::string html(const std::string &title) const {
        return own<aj_string_free>(aj_explain_html, get(), title.c_str()).get();
    }

    const aj_explanation *get() const noexcept { return handle_.get(); }

  private:
    size_t number_of(const std::string &output) const {
        for (size_t o = 0; const aj_explained_output *it = aj_explain_output(get(), o); o++)
            if (it->name == output)
                return o;
        return detail::found(AJ_NOT_FOUND, "output", output);
    }

    std::shared_ptr<const aj_explanation> handle_;
};

} // namespace adjoin

#endif
