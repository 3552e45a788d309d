/* Adjoin for C++17. docs/tutorial-cpp.md is the tour, and these headers are the reference.
 *
 * Objects own their handles and errors are exceptions. Each class has a `get()` that gives its C
 * handle, so the C API stays within reach. For Eigen, include <adjoin/eigen.hpp>. */
#ifndef ADJOIN_ADJOIN_HPP
#define ADJOIN_ADJOIN_HPP

#if __cplusplus < 201703L
#error "adjoin.hpp needs C++17; adjoin.h serves C++11"
#endif

#include <adjoin/adjoin.h>

#include <adjoin/across.hpp>
#include <adjoin/check.hpp>
#include <adjoin/conditions.hpp>
#include <adjoin/dates.hpp>
#include <adjoin/error.hpp>
#include <adjoin/explain.hpp>
#include <adjoin/market.hpp>
#include <adjoin/math.hpp>
#include <adjoin/ops.hpp>
#include <adjoin/real.hpp>
#include <adjoin/result.hpp>
#include <adjoin/risk.hpp>
#include <adjoin/run.hpp>
#include <adjoin/standard.hpp>
#include <adjoin/tape.hpp>

#endif
