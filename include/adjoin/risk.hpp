/* Gammas, ladders and scenarios, all on the same draws. docs/risk.md describes the methods. */
#ifndef ADJOIN_RISK_HPP
#define ADJOIN_RISK_HPP

#include <adjoin/risk.h>
#include <adjoin/run.hpp>

namespace adjoin {

struct scenario {
    std::string label;
    bindings inputs;
};

/* `count` rungs from `from` to `to`, which are levels, factors or amounts added. */
struct ladder {
    std::string input;
    double from = 0, to = 0;
    size_t count = 0;
    aj_move move = AJ_MOVE_TO;
};

struct risk_options {
    run_options run;
    names gammas; /* every Greek is differentiated again by each of these inputs */
    std::vector<scenario> scenarios;
    std::vector<ladder>
        grid; /* in place of scenarios: every combination, the last moving fastest */
};

/* Scenarios count from 0. Where none is given, a figure is the base run's. */
class risk {
  public:
    risk(const kernel &compiled, const risk_options &options) : handle_(run(compiled, options)) {}

    size_t scenarios() const noexcept { return aj_risk_about(get())->scenario_count; }

    result at(size_t scenario = AJ_BASE) const {
        return result({handle_, aj_risk_result(get(), existing(scenario))});
    }

    std::string label(size_t scenario) const {
        const char *text = aj_risk_label(get(), existing(scenario));
        return text ? text : "";
    }

    /* The output's value less the base run's, with the error of that difference. */
    estimate change(const std::string &output, size_t scenario) const {
        return aj_risk_change(get(), existing(scenario), detail::output_number(base(), output));
    }

    /* The derivative by the input `by` of the output's Greek by `input`; NaN if not finite. */
    estimate gamma(const std::string &output, const std::string &by, const std::string &input,
                   size_t scenario = AJ_BASE) const {
        const aj_risk_info *about = aj_risk_about(get());
        size_t second = detail::input_number(base(), by);
        if (!detail::is_among(second, about->gammas, about->gamma_count))
            throw error("the options asked for no gammas by '" + by + "'");
        detail::need_greek(base(), output, input);
        return aj_risk_gamma(get(), existing(scenario), detail::output_number(base(), output),
                             second, detail::input_number(base(), input));
    }

    std::vector<warning> warnings() const {
        return detail::warnings(base(), detail::each(aj_risk_warning, get()));
    }

    std::string html(const std::string &title) const {
        return own<aj_string_free>(aj_risk_html, get(), title.c_str()).get();
    }

    const aj_risk *get() const noexcept { return handle_.get(); }

  private:
    static std::shared_ptr<const aj_risk> run(const kernel &compiled, const risk_options &given) {
        detail::c_run_options base(given.run);
        std::vector<const char *> gammas = detail::c_names(given.gammas);
        std::vector<std::vector<aj_binding>> inputs;
        std::vector<aj_scenario> scenarios;
        for (const scenario &it : given.scenarios) {
            inputs.push_back(detail::c_bindings(it.inputs));
            scenarios.push_back({it.label.c_str(), inputs.back().data(), it.inputs.size()});
        }
        std::vector<aj_grid_axis> grid;
        grid.reserve(given.grid.size());
        for (const ladder &it : given.grid)
            grid.push_back({{it.input.c_str(), it.from, it.to, it.count}, it.move});

        aj_risk_options options = aj_risk_defaults();
        options.run = base.get();
        options.gammas = gammas.data();
        options.gamma_count = given.gammas.size();
        options.scenarios = scenarios.data();
        options.scenario_count = scenarios.size();
        options.grid = grid.data();
        options.grid_count = grid.size();
        return own<aj_risk_free>(aj_risk_run, compiled.get(), &options);
    }

    const aj_kernel *base() const noexcept {
        return aj_result_about(aj_risk_result(get(), AJ_BASE))->kernel;
    }

    size_t existing(size_t scenario) const {
        if (scenario != AJ_BASE && scenario >= scenarios())
            throw error("there is no scenario " + std::to_string(scenario) + " among " +
                        std::to_string(scenarios()));
        return scenario;
    }

    std::shared_ptr<const aj_risk> handle_;
};

} // namespace adjoin

#endif
