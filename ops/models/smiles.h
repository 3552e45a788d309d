/* The smiles of a surface of implied vols, as total variance w = vol^2 expiry by log-strike. */
#ifndef AJ_OPS_MODELS_SMILES_H
#define AJ_OPS_MODELS_SMILES_H

#include "ops/models/model.h"
#include "ops/spline.h"

/* `vols` has a row for each expiry. The caller has checked their lengths, signs and order. */
typedef struct aj_quotes {
    aj_value spot;
    aj_operand forwards, strikes, expiries, vols;
} aj_quotes;

/* w at each of `spots`, with a row for each expiry, until the macro ends; NULL if the call failed.
 * It requires that the quotes, and the smiles through them, have no arbitrage. */
const aj_jet *aj_smiles_at(aj_call *call, const aj_quotes *quotes, const aj_operand *spots);

/* The density of the spot, over that of a lognormal of variance w: Durrleman's function, as in
 * Gatheral's "The Volatility Surface". `moneyness` is log(strike / forward). */
aj_value aj_density_ratio(aj_jet w, aj_value moneyness);

#endif
