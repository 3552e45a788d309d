/* Ops of your own, from lambdas or functions:
 *
 *     adjoin::op swish("swish", [](real x) { return x * sigmoid(x); });
 *
 * A plain function of reals records just as well. An op adds a name in errors and in scripts, a
 * rule for its derivative, checks, or native code. docs/guides/add-an-op.md compares them. */
#ifndef ADJOIN_OPS_HPP
#define ADJOIN_OPS_HPP

#include <adjoin/macros.hpp>
#include <adjoin/op_check.h>

#include <array>

namespace adjoin {

/* The name is for messages, and the rest tells `check` what to try, as in aj_parameter. */
struct parameter {
    std::string name;
    double low = 0, high = 0;
    size_t length = 0;
};

/* As in aj_op. */
struct op_options {
    std::vector<parameter> parameters; /* none, or one for each */
    bool smooth = false;
    uint32_t version = 0;
    std::string cuda, glsl;
};

/* An op of any signature. Copies share the one op. */
class any_op {
  public:
    const aj_op *get() const noexcept { return shared_->op; }

    /* Throws if the op fails the checks of `adjoin ops`, as a wrong rule does. `natives` are the
     * other native ops that it calls. */
    void check(const std::vector<any_op> &natives = {}, const std::string &backend = "auto") const;

  protected:
    any_op(const std::string &name, const std::vector<aj_shape> &shapes,
           detail::op_functions functions, const op_options &options)
        : shared_(std::make_shared<shared>()) {
        shared_->functions = std::move(functions);
        std::vector<std::string> names;
        std::vector<aj_parameter> parameters = describe(shapes, options.parameters, names);
        aj_op definition = define(shared_->functions, options);
        definition.name = name.c_str();
        definition.parameters = parameters.data();
        definition.parameter_count = parameters.size();
        shared_->op = checked(aj_ops_add, shared_->registry.get(), &definition);
    }

    template <class Result> Result apply(detail::operands arguments) const {
        aj_tape *tape = detail::tape_of(arguments);
        if (!tape)
            return detail::apply<Result>(detail::new_tape(nullptr).get(), get(), arguments);
        if (get()->native && aj_ops_find(aj_tape_ops(tape), get()->name, nullptr) != get())
            throw error(std::string("kernels call the native op '") + get()->name +
                        "', so the tape must keep it: make the tape as adjoin::tape({the_op})");
        return detail::apply<Result>(tape, get(), arguments);
    }

  private:
    /* Each op has a registry to itself, which holds the library's copy of the definition. */
    struct shared {
        detail::op_functions functions;
        owner<aj_ops, aj_ops_free> registry{detail::allocated(aj_ops_new())};
        const aj_op *op = nullptr;
    };

    /* The result points into `given` and `names`. */
    static std::vector<aj_parameter> describe(const std::vector<aj_shape> &shapes,
                                              const std::vector<parameter> &given,
                                              std::vector<std::string> &names) {
        if (!given.empty() && given.size() != shapes.size())
            throw error("the options describe " + std::to_string(given.size()) +
                        " parameters, and the op has " + std::to_string(shapes.size()));
        names.resize(shapes.size());
        std::vector<aj_parameter> parameters;
        for (size_t p = 0; p < shapes.size(); p++) {
            parameter it = given.empty() ? parameter{"x" + std::to_string(p + 1)} : given[p];
            names[p] = it.name;
            parameters.push_back({names[p].c_str(), shapes[p], it.low, it.high, it.length});
        }
        return parameters;
    }

    static aj_op define(detail::op_functions &functions, const op_options &options) {
        aj_op op = aj_op_defaults();
        op.data = &functions;
        op.macro = functions.body ? detail::expand_body : nullptr;
        op.native = functions.native ? detail::call_native : nullptr;
        op.rule = functions.rule ? detail::expand_rule : nullptr;
        op.result_length = op.native && functions.gives_array ? functions.native_results : 0;
        op.smooth = options.smooth;
        op.version = options.version;
        op.cuda = options.cuda.empty() ? nullptr : options.cuda.c_str();
        op.glsl = options.glsl.empty() ? nullptr : options.glsl.c_str();
        return op;
    }

    std::shared_ptr<shared> shared_;
};

namespace detail {

using registry = std::shared_ptr<const aj_ops>;

/* It keeps the ops alive. */
inline registry registry_of(const std::vector<any_op> &ops) {
    std::shared_ptr<aj_ops> made(allocated(aj_ops_new()), [ops](aj_ops *it) { aj_ops_free(it); });
    for (const any_op &op : ops)
        checked(aj_ops_import, made.get(), op.get());
    return made;
}

/* An op's signature is in terms of real and reals, whatever its function takes and gives. */
template <class T> using value_t = std::conditional_t<std::is_convertible_v<T, real>, real, reals>;
template <class Value, class IfNumber, class IfArray>
using by_shape = std::conditional_t<std::is_same_v<Value, real>, IfNumber, IfArray>;

template <class Function>
struct signature : signature<decltype(std::function(std::declval<Function>()))> {};
template <class Result, class... Parameters>
struct signature<std::function<Result(Parameters...)>> {
    using type = value_t<Result>(value_t<Parameters>...);
    static constexpr bool is_native = (std::is_same_v<std::decay_t<Parameters>, double> && ...);
};

template <class T> array to_array(const T &x) {
    if constexpr (std::is_convertible_v<T, real>)
        return {x};
    else
        return x;
}

} // namespace detail

template <class Signature> class op;

/* Each parameter of the function, and its result, is `real` or `reals`. They cannot be `auto`.
 *
 * A function of doubles is native: kernels call it as it is, on any thread. It gives a double or a
 * std::array of them, and needs a rule. If it throws, it gives NaN on that path.
 *
 * A rule takes the op's arguments as reals, and then its result if it likes. It returns the partial
 * derivatives: for each element of the result in turn, one by each element of each argument. */
template <class Result, class... Parameters> class op<Result(Parameters...)> : public any_op {
    static_assert(sizeof...(Parameters) > 0, "an op needs a parameter");
    using places = std::index_sequence_for<Parameters...>;

  public:
    template <class Body>
    op(const std::string &name, Body body, const op_options &options = {})
        : any_op(name, shapes(), functions(std::move(body), places()), options) {
        static_assert(!detail::signature<Body>::is_native,
                      "a function of doubles is a native op, which needs a derivative rule");
    }

    template <class Body, class Rule, class = std::enable_if_t<!std::is_same_v<Rule, op_options>>>
    op(const std::string &name, Body body, Rule rule, const op_options &options = {})
        : any_op(name, shapes(),
                 with_rule(functions(std::move(body), places()), std::move(rule), places()),
                 options) {}

    Result operator()(detail::by_shape<Parameters, real, const array &>... arguments) const {
        return apply<Result>({detail::to_operand(arguments)...});
    }

    detail::by_shape<Result, double, std::vector<double>> operator()(
        detail::by_shape<Parameters, double, const std::vector<double> &>... arguments) const {
        return detail::to_plain((*this)(detail::by_shape<Parameters, real, array>(arguments)...));
    }

  private:
    static std::vector<aj_shape> shapes() {
        return {std::is_same_v<Parameters, real> ? AJ_NUMBER : AJ_ARRAY...};
    }

    template <class Body, size_t... P>
    static detail::op_functions functions(Body body, std::index_sequence<P...>) {
        detail::op_functions made;
        made.gives_array = std::is_same_v<Result, reals>;
        if constexpr (!detail::signature<Body>::is_native) {
            made.body = [body = std::move(body)](const aj_operand *x) {
                return detail::to_array(body(detail::from_operand<Parameters>(x[P])...));
            };
        } else if constexpr (std::is_same_v<Result, real>) {
            made.native = [body = std::move(body)](const double *x, double *y) {
                *y = body(x[P]...);
            };
        } else {
            made.native_results = std::tuple_size_v<decltype(body(double(P)...))>;
            made.native = [body = std::move(body)](const double *x, double *y) {
                for (double result : body(x[P]...))
                    *y++ = result;
            };
        }
        return made;
    }

    template <class Rule, size_t... P>
    static detail::op_functions with_rule(detail::op_functions made, Rule rule,
                                          std::index_sequence<P...>) {
        made.rule = [rule = std::move(rule)](aj_call *call) {
            const aj_operand *x = call->arguments;
            if constexpr (std::is_invocable_v<const Rule &, Parameters...>) {
                return detail::to_array(rule(detail::from_operand<Parameters>(x[P])...));
            } else {
                auto result = detail::from_operand<Result>(aj_call_result(call));
                detail::check(call->tape);
                return detail::to_array(rule(detail::from_operand<Parameters>(x[P])..., result));
            }
        };
        return made;
    }
};

template <class Body, class... Rest>
op(const std::string &, Body, Rest...) -> op<typename detail::signature<Body>::type>;

inline void any_op::check(const std::vector<any_op> &natives, const std::string &backend) const {
    std::vector<any_op> all = natives;
    all.push_back(*this);
    detail::registry registry = detail::registry_of(all);
    aj_op_check_options options = aj_op_check_defaults();
    options.op = get()->name;
    options.backend = backend.c_str();
    auto report = own<aj_op_report_free>(aj_check_ops, registry.get(), &options);
    for (size_t i = 0; const aj_op_finding *found = aj_op_report_finding(report.get(), i); i++)
        if (!found->passed)
            throw error(std::string("the op '") + get()->name + "' fails: " + found->detail);
}

} // namespace adjoin

#endif
