/* Every backend against the oracle, and every Greek against bump-and-revalue, as in check.h. */
#ifndef ADJOIN_CHECK_HPP
#define ADJOIN_CHECK_HPP

#include <adjoin/check.h>
#include <adjoin/tape.hpp>

namespace adjoin {

struct check_options {
    compile_options compile; /* a named backend is checked alone */
    run_options run;         /* its path count is not read */
    uint64_t paths = 0;      /* for the bumps; 0 takes what a fixed budget of work allows */
    names gammas;
};

/* A fault is a verdict, not an exception. What the findings point to lasts as long as this. */
class conformance {
  public:
    explicit conformance(const tape &recorded, const check_options &given = {}) {
        detail::c_compile_options compile(given.compile);
        detail::c_run_options run(given.run);
        std::vector<const char *> gammas = detail::c_names(given.gammas);
        aj_check_options options = aj_check_defaults();
        options.compile = compile.get();
        options.run = run.get();
        options.paths = given.paths;
        options.gammas = gammas.data();
        options.gamma_count = given.gammas.size();
        handle_ = own<aj_check_free>(aj_check_run, recorded.get(), &options);
    }

    /* It has the `verdict` and a `headline`. */
    const aj_check_info &about() const noexcept { return *aj_check_about(get()); }
    std::vector<aj_backend_check> backends() const { return detail::each(aj_check_backend, get()); }
    std::vector<aj_greek_check> greeks() const { return detail::each(aj_check_greek, get()); }
    std::vector<aj_gamma_check> gammas() const { return detail::each(aj_check_gamma, get()); }

    std::string html(const std::string &title) const {
        return own<aj_string_free>(aj_check_html, get(), title.c_str()).get();
    }

    const aj_check *get() const noexcept { return handle_.get(); }

  private:
    std::shared_ptr<const aj_check> handle_;
};

} // namespace adjoin

#endif
