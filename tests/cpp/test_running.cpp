/* Ops from lambdas, ownership, and the ways to run a tape. */
#include "tests/cpp/testing.hpp"

static real cube(real x) { return x * x * x; }
static real thrice_the_square(real x) { return 3 * x * x; }

TEST(an_op_takes_and_gives_numbers_and_arrays) {
    adjoin::op scaled("scaled", [](const reals &x, real by) {
        return reals{x[0] * by, x[1] / by};
    });
    adjoin::tape tape;
    real x = tape.input("x", 2);
    tape.outputs("y", scaled({x, 3}, x));
    adjoin::result result = interpreted(tape).run(1);
    assert_close(result.greek("y[0]", "x").value, 4, 0);
    assert_close(result.greek("y[1]", "x").value, -0.75, 0);
    assert_close(scaled(std::vector<double>{1, 6}, 2).at(1), 3, 0);
}

TEST(a_rule_replaces_the_derivative_and_is_checked) {
    adjoin::op_options positive;
    positive.parameters = {{"side", 1, 2}};
    adjoin::op right(
        "right", cube, [](real x, real result) { return 3 * result / x; }, positive);
    adjoin::op wrong(
        "wrong", cube, [](real x) { return 2 * x; }, positive);
    adjoin::tape tape;
    real x = tape.input("x", 2);
    tape.outputs("y", {right(x), wrong(x)});
    adjoin::risk_options options;
    options.gammas = {"x"};
    adjoin::risk risk(interpreted(tape), options);
    assert_close(risk.at().greek("y[0]", "x").value, 12, 1e-15);
    assert_close(risk.at().greek("y[1]", "x").value, 4, 1e-15);
    assert_close(risk.gamma("y[0]", "x", "x").value, 12, 1e-14);
    right.check({}, "bytecode");
    assert_throws(wrong.check({}, "bytecode"), "side");
}

TEST(an_op_with_a_rule_cannot_capture_a_recorded_value) {
    for (bool mixes : {true, false}) {
        adjoin::tape tape;
        real x = tape.input("x", 2), hidden = tape.input("hidden", 3);
        auto body = [=](real y) { return mixes ? sigmoid(y * hidden) : 2 * hidden; };
        assert_throws(adjoin::op("leaky", body, cube)(x), "would lose its Greeks");
    }
}

TEST(an_exception_comes_out_of_nested_ops_as_it_was_thrown) {
    adjoin::op inner("inner", cube, [](real) -> real { throw std::range_error("no slope"); });
    adjoin::op outer("outer", [=](real x) { return inner(x); });
    adjoin::tape tape;
    real x = tape.input("x", 2);
    assert_mentions(thrown_by<std::range_error>([&] { outer(x); }), "no slope");
    assert_throws(tape.compile(), "outer");
    auto by_script = [&] { adjoin::tape::script("input x = 1\noutput y = outer(x)", {}, {outer}); };
    assert_mentions(thrown_by<std::range_error>(by_script), "no slope");
}

TEST(a_kernel_keeps_its_native_ops_and_no_longer) {
    auto factor = std::make_shared<double>(3);
    std::optional<adjoin::kernel> kernel;
    {
        auto both = [factor](double x, double y) { return std::array{*factor * x, x * y}; };
        adjoin::op pair("pair", both, [](real x, real y) { return reals{3, 0, y, x}; });
        adjoin::tape tape({pair}), without;
        real x = tape.input("x", 2);
        tape.outputs("y", pair(x, 5));
        kernel = interpreted(tape);
        assert_throws(pair(without.input("x", 2), 5), "the tape must keep it");
    }
    assert_int_equal(factor.use_count(), 2);
    adjoin::result result = kernel->run(1, {{"x", 4}});
    kernel.reset();
    assert_int_equal(factor.use_count(), 1);
    assert_close(result.value("y[0]").value, 12, 0);
    assert_close(result.value("y[1]").value, 20, 0);
    assert_close(result.greek("y[1]", "x").value, 5, 0);
}

TEST(a_native_op_that_throws_fails_only_the_paths_that_use_it) {
    auto body = [](double x) { return x < 3 ? x * x * x : throw std::range_error("past three"); };
    adjoin::op bounded("bounded", body, thrice_the_square);
    adjoin::tape used({bounded}), unused({bounded});
    used.output("y", bounded(used.normal()));
    real z = unused.normal();
    unused.output("y", where(abs(z) < 3, bounded(z), 0));
    adjoin::run_options options;
    options.threads = 2;
    assert_throws(interpreted(used).run(options), "A native op threw: past three");
    adjoin::result result = interpreted(unused).run(options);
    assert_within_noise(result.value("y"), 0);
    assert_mentions(thrown_by<std::range_error>([&] { bounded(4); }), "past three");
}

/* E[(a + b z)^2] = a^2 + b^2. */
static adjoin::tape square() {
    adjoin::tape tape;
    real a = tape.input("a", 3), b = tape.input("b", 1);
    real x = a + b * tape.normal();
    tape.output("x", x);
    tape.output("square", x * x);
    return tape;
}

TEST(a_figure_that_is_not_there_throws) {
    adjoin::compile_options options;
    options.greeks = {{"a"}};
    options.greeks_of = {{"x"}};
    adjoin::result result = interpreted(square(), options).run(100);
    assert_close(result.greeks("x").at("a").value, 1, 0);
    assert_int_equal(result.greeks("x").size(), 1);
    assert_throws(result.greek("x", "b"), "left out the Greek of 'x' by 'b'");
    assert_throws(result.greek("square", "a"), "left out");
    assert_throws(result.greek("x", "c"), "no input named 'c'");
    assert_throws(result.value("y"), "no output named 'y'");
    assert_throws(interpreted(square()).run(1, {{"c", 1}}), "'c'");
    options.greeks = adjoin::names();
    assert_true(interpreted(square(), options).run(1).greeks("x").empty());
}

TEST(progress_cancels_by_its_answer_or_by_throwing) {
    adjoin::kernel kernel = interpreted(square());
    adjoin::run_options options;
    options.paths = AJ_MAX_PATHS;
    options.progress = [](double) -> bool { throw std::range_error("enough"); };
    assert_mentions(thrown_by<std::range_error>([&] { kernel.run(options); }), "enough");
    options.progress = [](double) { return false; };
    aj_status status = AJ_OK;
    try {
        kernel.run(options);
    } catch (const adjoin::error &failure) {
        status = failure.status();
    }
    assert_int_equal(status, AJ_CANCELLED);
}

TEST(samples_and_parts_are_those_of_the_run) {
    adjoin::kernel kernel = interpreted(square());
    adjoin::run_options options;
    uint64_t chunks = kernel.chunks(options);
    std::vector parts = {kernel.run_part(options, 1, chunks), kernel.run_part(options, 0, 1)};
    assert_close(kernel.merge(options, parts).value("x").value, kernel.run().value("x").value, 0);
    const double draws[] = {-1, 2};
    options.draws = draws;
    options.draw_rows = 2;
    options.draw_columns = 1;
    assert_true(kernel.samples(options).at("square") == std::vector<double>({4, 25}));
}

TEST(scenarios_and_ladders_share_their_draws) {
    adjoin::risk_options options;
    options.run.paths = 1000;
    options.run.sampler = AJ_ANTITHETIC;
    options.gammas = {"a"};
    options.scenarios = {{"down", {{"a", 1}}}, {"up", {{"a", 5}}}};
    adjoin::risk risk(interpreted(square()), options);
    assert_mentions(risk.label(1), "up");
    assert_close(risk.change("square", 1).value, 25 - 9, 1e-13);
    assert_close(risk.at(0).greek("square", "a").value, 2, 1e-13);
    assert_close(risk.gamma("square", "a", "a", 0).value, 2, 1e-13);
    assert_mentions(risk.html("Squares"), "Squares");
    assert_throws(risk.gamma("square", "b", "a"), "no gammas by 'b'");
    assert_throws(risk.at(2), "no scenario 2");
    options.scenarios.clear();
    options.grid = {{"a", 1, 2, 3, AJ_MOVE_TIMES}};
    assert_close(adjoin::risk(interpreted(square()), options).at(1).value("x").value, 4.5, 1e-13);
}

TEST(explain_and_check_take_tapes) {
    adjoin::tape tape = square();
    adjoin::explain_options moves;
    moves.compile.backend = "bytecode";
    moves.run.paths = 1000;
    moves.run.sampler = AJ_ANTITHETIC;
    moves.from = {{"a", 2}};
    moves.to = {{"a", 4}};
    adjoin::explanation explained(tape, tape, moves);
    assert_close(explained.totals("square").change.value, 16 - 4, 1e-12);
    assert_close(explained.parts("square").at("a").value, 16 - 4, 1e-12);
    assert_throws(explained.parts("y"), "no output named 'y'");

    adjoin::check_options quick;
    quick.compile.backend = "bytecode";
    quick.paths = 1000;
    assert_true(adjoin::conformance(tape, quick).about().passed);
    adjoin::tape faulty;
    faulty.output("y", adjoin::op("wrong", cube, cube)(faulty.input("x", 2)));
    assert_int_equal(adjoin::conformance(faulty, quick).greeks().at(0).verdict, AJ_CHECK_FAILED);
}

TEST(scripts_take_markets_and_ops_and_results_carry_warnings) {
    adjoin::market market;
    market.set("x", 2);
    market.set_array("weights", {1, 10});
    const char *text = "input x\nconst weights\noutput y = weights[1] * cube(x)\n"
                       "require normal() < 0, \"half of them\"";
    const char *path = BUILD_DIR "/cpp-running.tape";
    adjoin::tape::script(text, market, {adjoin::op("cube", cube)}).save(path);
    market.set("x+=1");
    adjoin::result result = interpreted(adjoin::tape::open(path, market)).run(1000);
    assert_close(result.value("y").value, 270, 1e-15);
    assert_mentions(result.warnings().at(0).message, "half of them");
    assert_throws(market.read("absent.csv"), "absent.csv");
}

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(an_op_takes_and_gives_numbers_and_arrays),
        cmocka_unit_test(a_rule_replaces_the_derivative_and_is_checked),
        cmocka_unit_test(an_op_with_a_rule_cannot_capture_a_recorded_value),
        cmocka_unit_test(an_exception_comes_out_of_nested_ops_as_it_was_thrown),
        cmocka_unit_test(a_kernel_keeps_its_native_ops_and_no_longer),
        cmocka_unit_test(a_native_op_that_throws_fails_only_the_paths_that_use_it),
        cmocka_unit_test(a_figure_that_is_not_there_throws),
        cmocka_unit_test(progress_cancels_by_its_answer_or_by_throwing),
        cmocka_unit_test(samples_and_parts_are_those_of_the_run),
        cmocka_unit_test(scenarios_and_ladders_share_their_draws),
        cmocka_unit_test(explain_and_check_take_tapes),
        cmocka_unit_test(scripts_take_markets_and_ops_and_results_carry_warnings),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
