/* Dates, tenors, calendars and schedules. dates.h and docs/dates.md have the conventions. */
#ifndef ADJOIN_DATES_HPP
#define ADJOIN_DATES_HPP

#include <adjoin/dates.h>
#include <adjoin/real.hpp>

namespace adjoin {

/* It is fixed, or it moves with a date input. Its day is known while recording, so comparisons
 * give a bool, and a run with a value of that input that would change one is refused. */
class date {
  public:
    date(aj_date value) noexcept : date_(value) {}
    date(int year, int month, int day) { checked(aj_date_make, year, month, day, &date_); }
    /* As "2027-03-15". */
    explicit date(const std::string &text) { checked(aj_date_parse, text.c_str(), &date_); }

    /* Since 1970, which is how a run's inputs give a date. */
    int32_t day() const noexcept { return aj_date_day(date_); }
    std::string text() const { return aj_date_format(date_).text; }
    aj_date get() const noexcept { return date_; }

  private:
    aj_date date_{};
};

class tenor {
  public:
    /* As "3M" or "1Y6M". */
    explicit tenor(const std::string &text) { checked(aj_tenor_parse, text.c_str(), &tenor_); }

    aj_tenor get() const noexcept { return tenor_; }

  private:
    aj_tenor tenor_{};
};

class calendar {
  public:
    /* "TARGET", "UK", "US", "NYSE", "SOFR" or "weekends", and any more holidays of your own. */
    explicit calendar(const std::string &name, const std::vector<date> &holidays = {}) {
        const aj_calendar *named = checked(aj_calendar_named, name.c_str());
        std::vector<aj_date> days;
        days.reserve(holidays.size());
        for (date holiday : holidays)
            days.push_back(holiday.get());
        handle_ = own<aj_calendar_free>(aj_calendar_join, &named, 1u, days.data(), days.size());
    }

    bool is_business_day(date d) const noexcept { return aj_is_business_day(d.get(), get()); }
    const aj_calendar *get() const noexcept { return handle_.get(); }

  private:
    std::shared_ptr<const aj_calendar> handle_;
};

namespace detail {

/* These call a C function that writes its result just before the error. */

template <class Function, class... Arguments>
date date_from(Function function, Arguments... arguments) {
    aj_date made{};
    checked(function, arguments..., &made);
    return made;
}

template <class Function, class... Arguments>
std::vector<date> dates_from(Function function, Arguments... arguments) {
    aj_dates made{};
    checked(function, arguments..., &made);
    owner<aj_dates, aj_dates_free> items(&made);
    return std::vector<date>(made.items, made.items + made.count);
}

} // namespace detail

inline bool operator==(date a, date b) noexcept { return aj_date_equal(a.get(), b.get()); }
inline bool operator!=(date a, date b) noexcept { return !(a == b); }
inline bool operator<(date a, date b) noexcept { return aj_date_before(a.get(), b.get()); }
inline bool operator>(date a, date b) noexcept { return b < a; }
inline bool operator<=(date a, date b) noexcept { return !(b < a); }
inline bool operator>=(date a, date b) noexcept { return !(a < b); }

inline date operator+(date d, tenor t) { return detail::date_from(aj_add_tenor, d.get(), t.get()); }
inline date operator+(date d, int days) { return detail::date_from(aj_add_days, d.get(), days); }
inline date operator-(date d, int days) {
    return detail::date_from(aj_add_days, d.get(), -int64_t(days));
}
/* In days. */
inline real operator-(date to, date from) noexcept { return aj_days(from.get(), to.get()); }

inline real years(date from, date to, aj_day_count day_count = AJ_ACT_365F) {
    return detail::recorded(aj_years(from.get(), to.get(), day_count));
}

inline double years(tenor t) noexcept { return aj_tenor_years(t.get()); }

inline date adjust(date d, const calendar &open, aj_roll_rule rule = AJ_MODIFIED_FOLLOWING) {
    return detail::date_from(aj_adjust, d.get(), open.get(), rule);
}

inline date add_business_days(date d, int days, const calendar &open) {
    return detail::date_from(aj_add_business_days, d.get(), days, open.get());
}

/* Those after `from`, up to and including `to`. */
inline std::vector<date> business_days(date from, date to, const calendar &open) {
    return detail::dates_from(aj_business_days, from.get(), to.get(), open.get());
}

/* Both ends included, and counted back from `last` unless `flags` has AJ_FORWARD. */
inline std::vector<date> schedule(date first, date last, tenor every, const calendar &open,
                                  aj_roll_rule rule = AJ_MODIFIED_FOLLOWING, unsigned flags = 0) {
    return detail::dates_from(aj_schedule_dates, first.get(), last.get(), every.get(), open.get(),
                              rule, flags);
}

inline std::vector<date> schedule(date first, date last, tenor every) {
    return schedule(first, last, every, calendar("weekends"), AJ_UNADJUSTED);
}

} // namespace adjoin

#endif
