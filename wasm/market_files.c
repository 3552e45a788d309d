/* libcsv and Jansson have no WebAssembly build, so files of data are refused. */
#include "base/error.h"

#include <adjoin/adjoin.h>

static bool refuse(const char *path, aj_error *error) {
    return aj_fail(error, AJ_UNAVAILABLE,
                   "cannot read %s: the WebAssembly build reads no CSV or JSON files", path);
}

bool aj_market_read(aj_market *market, const char *path, aj_error *error) {
    (void)market;
    return refuse(path, error);
}

bool aj_market_read_table(aj_market *market, const char *name, const char *path, const char *column,
                          aj_error *error) {
    (void)market, (void)name, (void)column;
    return refuse(path, error);
}

aj_bindings *aj_market_read_scenarios(const aj_market *market, const char *path,
                                      const aj_tape *tape, aj_error *error) {
    (void)market, (void)tape;
    refuse(path, error);
    return NULL;
}

aj_draws *aj_draws_read(const char *path, aj_error *error) {
    refuse(path, error);
    return NULL;
}

void aj_draws_free(aj_draws *draws) { (void)draws; }
