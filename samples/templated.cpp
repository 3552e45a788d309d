/* One templated pricer, run on double with bumps and on adjoin::real for exact Greeks. Both get the
 * same draws, so the figures must agree far within their noise. */
#include <adjoin/adjoin.hpp>

#include <cstdio>
#include <random>

constexpr size_t steps = 12, paths = 10'000;

/* A monthly Asian call, on one path. */
template <class T> static T asian(T spot, T vol, T rate, const T *z) {
    const double strike = 100, dt = 1.0 / steps;
    T drift = (rate - vol * vol / 2) * dt, deviation = vol * sqrt(dt);
    T total = 0;
    for (size_t i = 0; i < steps; i++) {
        spot *= exp(drift + deviation * z[i]);
        total += spot;
    }
    return exp(-rate) * fmax(total / steps - strike, 0.0);
}

static std::vector<double> make_draws() {
    std::mt19937_64 generator(1);
    std::normal_distribution<double> normal;
    std::vector<double> draws(paths * steps);
    for (double &z : draws)
        z = normal(generator);
    return draws;
}

static double on_doubles(const adjoin::bindings &market, const std::vector<double> &draws) {
    double spot = market.at("spot"), vol = market.at("vol"), rate = market.at("rate"), total = 0;
    for (size_t path = 0; path < paths; path++)
        total += asian(spot, vol, rate, &draws[path * steps]);
    return total / paths;
}

static double bumped(adjoin::bindings market, const std::string &input,
                     const std::vector<double> &draws) {
    const double bump = 1e-7;
    market[input] += bump;
    double up = on_doubles(market, draws);
    market[input] -= 2 * bump;
    return (up - on_doubles(market, draws)) / (2 * bump);
}

static adjoin::result on_reals(const adjoin::bindings &market, const std::vector<double> &draws) {
    adjoin::tape tape;
    adjoin::real spot = tape.input("spot", market.at("spot"));
    adjoin::real vol = tape.input("vol", market.at("vol"));
    adjoin::real rate = tape.input("rate", market.at("rate"));
    tape.output("price", asian(spot, vol, rate, tape.normals(steps).data()));

    adjoin::run_options options; /* leave out the draws, and Adjoin makes its own */
    options.draws = draws.data();
    options.draw_rows = paths;
    options.draw_columns = steps;
    return tape.compile().run(options);
}

static bool compare(const std::string &name, double plain, adjoin::estimate recorded) {
    std::printf("%-9s %11.6f %13.6f +- %.3f\n", name.c_str(), plain, recorded.value,
                recorded.error);
    return std::abs(plain - recorded.value) < 1e-3 * recorded.error;
}

int main() try {
    const adjoin::bindings market = {{"spot", 100}, {"vol", 0.2}, {"rate", 0.03}};
    const std::vector<double> draws = make_draws();
    adjoin::result result = on_reals(market, draws);

    std::printf("%21s %13s\n", "double", "adjoin::real");
    bool agree = compare("price", on_doubles(market, draws), result.value("price"));
    for (const auto &[input, greek] : result.greeks("price"))
        agree &= compare("d/d " + input, bumped(market, input, draws), greek);
    return !agree;
} catch (const std::exception &failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}
