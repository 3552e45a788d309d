/* A compiled tape, and the ways to run it. */
#ifndef ADJOIN_RUN_HPP
#define ADJOIN_RUN_HPP

#include <adjoin/options.hpp>
#include <adjoin/parts.h>
#include <adjoin/result.hpp>

namespace adjoin {

/* It outlives its tape, copies share it, and several threads may run it at once. */
class kernel {
  public:
    explicit kernel(std::shared_ptr<const aj_kernel> handle) : handle_(std::move(handle)) {}

    result run(const run_options &options = {}) const {
        return result(own<aj_result_free>(aj_run, get(), detail::c_run_options(options).get()));
    }

    result run(uint64_t paths, bindings inputs = {}) const {
        run_options options;
        options.paths = paths;
        options.inputs = std::move(inputs);
        return run(options);
    }

    /* The value of each output on each path, by the name of the output. */
    std::map<std::string, std::vector<double>> samples(const run_options &options = {}) const {
        detail::c_run_options c(options);
        size_t paths = checked(aj_count_paths, get(), c.get());
        size_t outputs = aj_tape_outputs(about().tape);
        if (outputs > SIZE_MAX / sizeof(double) / paths)
            throw std::bad_alloc();
        std::vector<double> all(outputs * paths);
        checked(aj_run_samples, get(), c.get(), all.data());
        std::map<std::string, std::vector<double>> by_output;
        for (size_t o = 0; o < outputs; o++) {
            const double *first = all.data() + o * paths;
            by_output[aj_tape_output_name(about().tape, o)].assign(first, first + paths);
        }
        return by_output;
    }

    /* One job on several machines, as in parts.h. A part is bytes that can be sent or stored. */
    uint64_t chunks(const run_options &options) const {
        return checked(aj_count_chunks, get(), detail::c_run_options(options).get());
    }

    std::string run_part(const run_options &options, uint64_t first, uint64_t end) const {
        detail::c_run_options c(options);
        size_t length = 0;
        auto bytes = own<aj_string_free>(aj_run_part, get(), c.get(), first, end, &length);
        return {bytes.get(), length};
    }

    result merge(const run_options &options, const std::vector<std::string> &parts) const {
        std::vector<aj_part> list;
        list.reserve(parts.size());
        for (const std::string &part : parts)
            list.push_back({part.data(), part.size()});
        detail::c_run_options c(options);
        return result(
            own<aj_result_free>(aj_merge_parts, get(), c.get(), list.data(), list.size()));
    }

    std::vector<warning> warnings() const { return detail::warnings(get(), {}); }
    const aj_kernel_info &about() const noexcept { return *aj_kernel_about(get()); }
    const aj_kernel *get() const noexcept { return handle_.get(); }

  private:
    std::shared_ptr<const aj_kernel> handle_;
};

} // namespace adjoin

#endif
