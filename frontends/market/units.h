/* Spotting text that scales the figures near it, as "% p.a." and "USD 000s" do. No unit is ever
 * applied: the reader only needs to know that it cannot skip the text. */
#ifndef AJ_MARKET_UNITS_H
#define AJ_MARKET_UNITS_H

#include <stdbool.h>

bool aj_names_unit(const char *text);

#endif
