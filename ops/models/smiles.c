/* Between the quoted strikes, each smile is a natural spline. Beyond them it goes on straight, as
 * Lee's moment formula has it. But straight wings may cross, or fall below 0. So where the variance
 * gained since the last expiry is falling at the edge, it levels off at half of what it is there.
 */
#include "ops/models/smiles.h"

#include "base/text.h"

/* A butterfly may imply a probability this far below 0, as rounded quotes do far out. */
static const double PROBABILITY_SLACK = 1e-6;
/* What a spline may lack of a density or a total variance, as a share of those at the money. */
static const double DENSITY_SLACK = 1e-2, VARIANCE_SLACK = 1e-3;

/* ---- Naming an arbitrage ---- */

typedef struct place {
    char text[100];
} place;

/* "strike 90", or "strikes[2]" where only a run has the number. */
static place element(const char *one, const char *all, const aj_operand *array, size_t index) {
    place named;
    if (array->items[index].tape)
        aj_format(named.text, sizeof named.text, "%s[%zu]", all, index);
    else
        aj_format(named.text, sizeof named.text, "%s %.6g", one, array->items[index].number);
    return named;
}

static place place_of(const aj_quotes *q, size_t expiry, place level) {
    place named;
    aj_format(named.text, sizeof named.text, "%.40s and %.40s", level.text,
              element("expiry", "expiries", &q->expiries, expiry).text);
    return named;
}

static place quote_at(const aj_quotes *q, size_t expiry, size_t strike) {
    return place_of(q, expiry, element("strike", "strikes", &q->strikes, strike));
}

/* Two figures that show an arbitrage, and what they are. */
typedef struct evidence {
    const char *kind, *what;
    aj_value from, to;
} evidence;

/* A requirement's message is fixed while recording, so it has the figures only if they are known.
 */
static void need_no_arbitrage(aj_call *call, aj_value room, place where, evidence e) {
    char figures[64] = "", message[400];
    if (!e.from.tape && !e.to.tape)
        aj_format(figures, sizeof figures, ", from %.6g to %.6g", e.from.number, e.to.number);
    aj_format(message, sizeof message, "there is a %s arbitrage at %s: %s%s", e.kind, where.text,
              e.what, figures);
    aj_need(call, room, message);
}

/* ---- One expiry ---- */

typedef struct smile {
    size_t index;
    aj_operand knots, variances; /* the logs of the strikes, and w there */
    aj_value log_forward;
    aj_value growth; /* of that since the last expiry */
} smile;

/* A call is worth the forward at a strike of 0, and its slope by the strike rises to 0 at most. */
static void need_convex_calls(aj_call *call, const aj_quotes *q, size_t expiry) {
    const aj_value *vols = q->vols.items + expiry * q->strikes.count;
    aj_value forward = q->forwards.items[expiry], strike = aj_number(0);
    evidence prices = {"call spread", "the call rises with its strike", .to = forward};
    evidence slopes = {"butterfly", "the slope of the call by its strike falls",
                       .to = aj_number(-1)};
    for (size_t i = 0; i < q->strikes.count; i++) {
        aj_value gap = aj_sub(q->strikes.items[i], strike);
        strike = q->strikes.items[i];
        prices.from = prices.to;
        prices.to = aj_black(forward, strike, vols[i], q->expiries.items[expiry]);
        slopes.from = slopes.to;
        slopes.to = aj_div(aj_sub(prices.to, prices.from), gap);
        if (i == 0)
            continue;
        aj_value room = aj_add(aj_sub(slopes.to, slopes.from), PROBABILITY_SLACK);
        need_no_arbitrage(call, room, quote_at(q, expiry, i - 1), slopes);
    }
    place last = quote_at(q, expiry, q->strikes.count - 1);
    need_no_arbitrage(call, aj_sub(PROBABILITY_SLACK, slopes.to), last, prices);
}

/* w at the last expiry, at the moneyness that the strike has at this one. */
static aj_value earlier_variance(const smile *s, aj_jet before, aj_jet now) {
    if (s->index == 0)
        return aj_number(0);
    aj_value slope = aj_half(aj_add(before.slope, now.slope));
    return aj_sub(before.value, aj_mul(s->growth, slope));
}

/* Fills `jets`, which hold those of the last expiry, with w at the quoted strikes. */
static void need_rising_variance(aj_call *call, const aj_quotes *q, const smile *s, aj_jet *jets) {
    for (size_t i = 0; i < s->knots.count; i++) {
        aj_jet now = aj_spline_jet(call, s->knots.items[i], &s->knots, &s->variances);
        evidence e = {"calendar", "vol^2 * time at that moneyness does not rise with time",
                      earlier_variance(s, jets[i], now), now.value};
        if (s->index > 0)
            need_no_arbitrage(call, aj_sub(e.to, e.from), quote_at(q, s->index, i), e);
        jets[i] = now;
    }
}

/* ---- One spot, from expiry to expiry ---- */

typedef struct column {
    aj_value log_spot, beyond; /* the second is its distance past the quoted strikes, with a sign */
    aj_jet inside;             /* w at the nearest point within them */
    aj_jet levelling;          /* what the wing has so far, on top of a straight line */
    aj_jet w;
} column;

/* Takes the gain in variance from gain (1 + z / 2) to gain (1 + z / (2 sqrt(1 + z^2))), for z < 0.
 */
static void level_off(column *c, aj_value gain, aj_value slope) {
    aj_value half_gain = aj_half(aj_max(gain, AJ_ROUNDING_SLACK));
    aj_value rate = aj_div(slope, half_gain);
    aj_value z = aj_min(aj_mul(rate, c->beyond), 0);
    aj_value square = aj_add(1, aj_square(z)), shrink = aj_div(1, aj_sqrt(square));
    aj_value steepness = aj_div(shrink, square);
    aj_value bend = aj_div(aj_mul(aj_mul(-3, z), steepness), square);
    aj_jet *sum = &c->levelling;
    sum->value = aj_add(sum->value, aj_mul(aj_mul(half_gain, z), aj_sub(shrink, 1)));
    sum->slope = aj_add(sum->slope, aj_mul(slope, aj_sub(steepness, 1)));
    sum->curvature = aj_add(sum->curvature, aj_mul(aj_mul(slope, rate), bend));
}

static void advance(aj_call *call, const smile *s, column *c) {
    aj_jet before = c->inside, now = aj_spline_jet(call, c->log_spot, &s->knots, &s->variances);
    c->inside = c->w = now;
    if (aj_is_known_zero(c->beyond))
        return;
    aj_value gain = aj_sub(now.value, earlier_variance(s, before, now));
    level_off(c, gain, aj_sub(now.slope, before.slope));
    aj_value straight = aj_add(now.value, aj_mul(now.slope, c->beyond));
    c->w.value = aj_add(straight, c->levelling.value);
    c->w.slope = aj_add(now.slope, c->levelling.slope);
    c->w.curvature = aj_add(now.curvature, c->levelling.curvature);
}

aj_value aj_density_ratio(aj_jet w, aj_value moneyness) {
    aj_value half_slope = aj_half(w.slope), tilt = aj_div(half_slope, w.value);
    aj_value lead = aj_square(aj_sub(1, aj_mul(moneyness, tilt)));
    aj_value loss = aj_mul(half_slope, aj_add(tilt, aj_mul(0.25, half_slope)));
    return aj_add(aj_sub(lead, loss), aj_half(w.curvature));
}

/* The mean over a quarter of a deviation either way. */
static aj_value mean_curvature(aj_call *call, const smile *s, const column *c) {
    aj_value reach = aj_mul(0.25, aj_sqrt(c->w.value));
    aj_jet below = aj_spline_jet(call, aj_sub(c->log_spot, reach), &s->knots, &s->variances);
    aj_jet above = aj_spline_jet(call, aj_add(c->log_spot, reach), &s->knots, &s->variances);
    aj_value mean = aj_div(aj_sub(above.slope, below.slope), aj_add(reach, reach));
    return aj_add(mean, c->levelling.curvature);
}

/* Rounded vols at close strikes make a spline's density ripple, perhaps below 0. A narrow ripple is
 * worth almost nothing in any price, but its spikes of local vol would bias every step that met
 * them. So the density is held within half of its mean nearby, which keeps that mean. */
static void damp_ripple(aj_call *call, const smile *s, column *c) {
    aj_jet smooth = {c->w.value, c->w.slope, mean_curvature(call, s, c)};
    aj_value room = aj_abs(aj_density_ratio(smooth, aj_sub(c->log_spot, s->log_forward)));
    aj_value held = aj_max(c->w.curvature, aj_sub(smooth.curvature, room));
    c->w.curvature = aj_min(held, aj_add(smooth.curvature, room));
}

/* A lognormal's density at that moneyness, over its peak. */
static aj_value weight_at(aj_value w, aj_value moneyness) {
    aj_value distance = aj_sub(aj_abs(moneyness), aj_half(w));
    return aj_exp(aj_div(aj_minus_half_square(distance), w));
}

/* These are positive unless the surface has an arbitrage that would move prices. */
static aj_value butterfly_room(aj_jet w, aj_value moneyness) {
    aj_value weight = weight_at(w.value, moneyness);
    aj_value density = aj_mul(weight, aj_density_ratio(w, moneyness));
    return aj_piecewise(w.value, aj_add(density, DENSITY_SLACK), 0);
}

/* At a fixed moneyness, w rises slowest at one end of the period. */
static aj_value calendar_room(aj_jet before, aj_jet now, aj_value moneyness, aj_value growth) {
    aj_value at_start = aj_mul(growth, before.slope), at_end = aj_mul(growth, now.slope);
    aj_value rise = aj_sub(now.value, before.value);
    aj_value share = aj_div(aj_add(rise, aj_min(at_start, at_end)), now.value);
    return aj_add(aj_mul(weight_at(now.value, moneyness), share), VARIANCE_SLACK);
}

static aj_jet half_way(aj_jet a, aj_jet b) {
    return (aj_jet){aj_half(aj_add(a.value, b.value)), aj_half(aj_add(a.slope, b.slope)),
                    aj_half(aj_add(a.curvature, b.curvature))};
}

static void need_room(aj_call *call, aj_value room, const char *kind, const char *when,
                      place where) {
    char message[300];
    aj_format(message, sizeof message,
              "the surface through the vols has a %s arbitrage %s %s; smooth the quotes there, or "
              "add some",
              kind, when, where.text);
    aj_need(call, room, message);
}

/* Sound quotes may yet have an unsound surface between them. */
static void need_sound_period(aj_call *call, const smile *s, const column *c, aj_jet before,
                              place where) {
    aj_value moneyness = aj_sub(c->log_spot, s->log_forward);
    need_room(call, butterfly_room(c->w, moneyness), "butterfly", "at", where);
    aj_value room = butterfly_room(half_way(before, c->w), aj_add(moneyness, aj_half(s->growth)));
    need_room(call, room, "butterfly", "on the way to", where);
    need_room(call, calendar_room(before, c->w, moneyness, s->growth), "calendar", "on the way to",
              where);
}

/* ---- The surface ---- */

/* Zeroed room for `count` structs that hold only values. */
#define SCRATCH(call, type, count)                                                                 \
    ((type *)aj_call_scratch(call, (count) * (sizeof(type) / sizeof(aj_value))))

/* Moves `s` on to the next expiry. */
static bool read_smile(aj_call *call, const aj_quotes *q, size_t expiry, smile *s) {
    size_t n = q->strikes.count;
    aj_value *variances = aj_call_scratch(call, n);
    if (!variances)
        return false;
    for (size_t i = 0; i < n; i++)
        variances[i] = aj_mul(aj_square(q->vols.items[expiry * n + i]), q->expiries.items[expiry]);
    aj_value log_forward = aj_log(q->forwards.items[expiry]);
    *s = (smile){expiry, s->knots, aj_array(variances, n), log_forward,
                 aj_sub(log_forward, s->log_forward)};
    return true;
}

static bool need_sound_quotes(aj_call *call, const aj_quotes *q, smile s) {
    aj_jet *jets = SCRATCH(call, aj_jet, q->strikes.count);
    for (size_t expiry = 0; expiry < q->expiries.count; expiry++) {
        if (!jets || !read_smile(call, q, expiry, &s))
            return false;
        need_convex_calls(call, q, expiry);
        need_rising_variance(call, q, &s, jets);
    }
    return true;
}

const aj_jet *aj_smiles_at(aj_call *call, const aj_quotes *q, const aj_operand *spots) {
    size_t n = spots->count;
    aj_value *knots = aj_call_scratch(call, q->strikes.count);
    column *columns = SCRATCH(call, column, n);
    aj_jet *jets = SCRATCH(call, aj_jet, q->expiries.count * n);
    if (!knots || !columns || !jets)
        return NULL;
    for (size_t i = 0; i < q->strikes.count; i++)
        knots[i] = aj_log(q->strikes.items[i]);
    smile s = {.knots = aj_array(knots, q->strikes.count), .log_forward = aj_log(q->spot)};
    if (!need_sound_quotes(call, q, s))
        return NULL;
    for (size_t i = 0; i < n; i++) {
        aj_value x = columns[i].log_spot = aj_log(spots->items[i]);
        columns[i].beyond = aj_sub(x, aj_hold_between_knots(x, &s.knots));
    }
    for (size_t expiry = 0; expiry < q->expiries.count; expiry++) {
        if (!read_smile(call, q, expiry, &s))
            return NULL;
        for (size_t i = 0; i < n; i++) {
            aj_jet before = columns[i].w;
            advance(call, &s, &columns[i]);
            damp_ripple(call, &s, &columns[i]);
            place where = place_of(q, expiry, element("spot", "spots", spots, i));
            need_sound_period(call, &s, &columns[i], before, where);
            jets[expiry * n + i] = columns[i].w;
        }
    }
    return jets;
}
