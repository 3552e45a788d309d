/* Values for the inputs and consts of a script or a saved tape, as market.h describes them. */
#ifndef ADJOIN_MARKET_HPP
#define ADJOIN_MARKET_HPP

#include <adjoin/error.hpp>
#include <adjoin/market.h>

#include <vector>

namespace adjoin {

class market {
  public:
    /* As "spot[SPX]=101", "today=2026-12-29" or "vol+=1%". */
    void set(const std::string &assignment) { checked(aj_market_set, get(), assignment.c_str()); }

    void set(const std::string &name, double value) {
        checked(aj_market_set_number, get(), name.c_str(), value);
    }

    void set_array(const std::string &name, const std::vector<double> &values) {
        checked(aj_market_set_array, get(), name.c_str(), values.data(), values.size());
    }

    void read(const std::string &path) { checked(aj_market_read, get(), path.c_str()); }

    void read_table(const std::string &name, const std::string &path,
                    const std::string &column = "") {
        checked(aj_market_read_table, get(), name.c_str(), path.c_str(),
                column.empty() ? nullptr : column.c_str());
    }

    void date_order(aj_date_order order) noexcept { aj_market_date_order(get(), order); }
    void allow_defaults(bool allow = true) noexcept { aj_market_allow_defaults(get(), allow); }
    void ignore_unknown(bool ignore = true) noexcept { aj_market_ignore_unknown(get(), ignore); }

    aj_market *get() const noexcept { return handle_.get(); }

  private:
    owner<aj_market, aj_market_free> handle_{detail::allocated(aj_market_new())};
};

} // namespace adjoin

#endif
