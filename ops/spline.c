#include "ops/spline.h"

#include "ops/numerics.h"

/* A piece is its first knot, and the coefficients of a cubic in the distance from there. */
enum { KNOT, LEVEL, LINEAR, QUADRATIC, CUBIC, PIECE_VALUES };

/* ---- The coefficients ---- */

static aj_value width_of(const aj_operand *points, size_t i) {
    return aj_sub(points[0].items[i + 1], points[0].items[i]);
}

static aj_value chord_of(const aj_operand *points, size_t i) {
    aj_value rise = aj_sub(points[1].items[i + 1], points[1].items[i]);
    return aj_div(rise, width_of(points, i));
}

/* Half the second derivative at each knot, by the Thomas algorithm. Both arrays start as zeros. */
static void solve_for_bends(const aj_operand *points, aj_value *bends, aj_value *ratios) {
    size_t last = points->count - 1;
    for (size_t i = 1; i < last; i++) {
        aj_value before = width_of(points, i - 1), after = width_of(points, i);
        aj_value diagonal = aj_mul(2, aj_add(before, after));
        aj_value pivot = aj_sub(diagonal, aj_mul(before, ratios[i - 1]));
        aj_value chord = chord_of(points, i);
        aj_value turn = aj_mul(3, aj_sub(chord, chord_of(points, i - 1)));
        ratios[i] = aj_div(after, pivot);
        bends[i] = aj_div(aj_sub(turn, aj_mul(before, bends[i - 1])), pivot);
    }
    for (size_t i = last; i-- > 1;)
        bends[i] = aj_sub(bends[i], aj_mul(ratios[i], bends[i + 1]));
}

static size_t piece_count(const aj_operand *xs) { return aj_larger(xs->count - 1, 1); }

/* From the xs and the ys. A lone point is one flat piece. */
static aj_memo record_pieces(aj_call *call, const aj_operand *points) {
    size_t n = points->count;
    aj_value *bends = aj_call_scratch(call, 2 * n);
    aj_value *pieces = aj_call_keep(call, piece_count(points) * PIECE_VALUES);
    if (!bends || !pieces)
        return (aj_memo){0};
    solve_for_bends(points, bends, bends + n);
    for (size_t i = 0; i < piece_count(points); i++) {
        aj_value *piece = pieces + i * PIECE_VALUES;
        piece[KNOT] = points[0].items[i];
        piece[LEVEL] = points[1].items[i];
        if (n == 1)
            break;
        aj_value width = width_of(points, i), third = aj_div(aj_sub(bends[i + 1], bends[i]), 3);
        aj_value sag = aj_mul(width, aj_add(bends[i], third));
        piece[LINEAR] = aj_sub(chord_of(points, i), sag);
        piece[QUADRATIC] = bends[i];
        piece[CUBIC] = aj_div(third, width);
    }
    return (aj_memo){.array = pieces};
}

/* A row by cell for each value of a piece, and then the knots. The spline is smooth, so a knot's
 * cell can have either piece. */
static aj_memo record_rows(aj_call *call, const aj_operand *points) {
    size_t cells = aj_cell_count(points->count), last = piece_count(points) - 1;
    const aj_value *pieces = aj_call_once(call, record_pieces, points, 2).array;
    aj_value *entries = aj_call_scratch(call, cells);
    aj_memo rows = {0};
    if (!pieces || !entries)
        return rows;
    for (size_t v = 0; v < PIECE_VALUES; v++) {
        for (size_t cell = 0; cell < cells; cell++)
            entries[cell] = pieces[aj_smaller(aj_knot_of_cell(cell), last) * PIECE_VALUES + v];
        rows.values[v] = aj_record_row(call->tape, entries, cells);
    }
    rows.values[PIECE_VALUES] = aj_record_row(call->tape, points->items, points->count);
    return rows;
}

/* ---- One point ---- */

typedef struct cubic {
    aj_value offset; /* of the point from the piece's knot */
    aj_value piece[PIECE_VALUES];
} cubic;

static void look_up_piece(aj_call *call, aj_value x, const aj_operand *points, aj_value *piece) {
    aj_memo rows = aj_call_once(call, record_rows, points, 2);
    aj_value cell = aj_record_find(rows.values[PIECE_VALUES], x);
    for (size_t v = 0; v < PIECE_VALUES; v++)
        piece[v] = aj_record_read(rows.values[v], cell);
}

/* It records nothing where x and the knots are known. */
static void choose_piece(aj_call *call, aj_value x, const aj_operand *points, aj_value *piece) {
    const aj_value *pieces = aj_call_once(call, record_pieces, points, 2).array;
    if (!pieces)
        return;
    memcpy(piece, pieces, PIECE_VALUES * sizeof *piece);
    for (size_t i = 1; i < piece_count(points); i++) {
        aj_value is_past = aj_sub(x, points->items[i]);
        for (size_t v = 0; v < PIECE_VALUES; v++)
            piece[v] = aj_piecewise(is_past, pieces[i * PIECE_VALUES + v], piece[v]);
    }
}

static cubic cubic_at(aj_call *call, aj_value x, const aj_operand *xs, const aj_operand *ys) {
    aj_operand points[] = {*xs, *ys};
    aj_value inside = aj_hold_between_knots(x, xs);
    cubic c = {0};
    if (aj_is_looked_up(x, xs) && aj_all_can_enter_row(ys))
        look_up_piece(call, inside, points, c.piece);
    else
        choose_piece(call, inside, points, c.piece);
    c.offset = aj_sub(inside, c.piece[KNOT]);
    return c;
}

static aj_value value_of(const cubic *c) {
    aj_value sum = c->piece[CUBIC];
    for (size_t v = QUADRATIC; v >= LEVEL; v--)
        sum = aj_add(aj_mul(sum, c->offset), c->piece[v]);
    return sum;
}

aj_jet aj_spline_jet(aj_call *call, aj_value x, const aj_operand *xs, const aj_operand *ys) {
    cubic c = cubic_at(call, x, xs, ys);
    aj_value bend = aj_add(c.piece[QUADRATIC], aj_mul(aj_mul(3, c.offset), c.piece[CUBIC]));
    aj_value turn = aj_mul(c.offset, aj_add(c.piece[QUADRATIC], bend));
    aj_jet jet = {.value = value_of(&c)};
    jet.slope = aj_add(c.piece[LINEAR], turn);
    jet.curvature = aj_add(bend, bend);
    return jet;
}

/* ---- The op ---- */

static void spline(aj_call *call) {
    if (!aj_need_points(call))
        return;
    cubic c = cubic_at(call, aj_argument(call, 0), &call->arguments[1], &call->arguments[2]);
    aj_return_number(call, value_of(&c));
}

const aj_op aj_spline_op = {AJ_OP("spline", AJ_POINT_PARAMETERS),
                            .macro = spline,
                            .into_domain = aj_place_knots,
                            .description = "the natural cubic spline through the points, and flat "
                                           "outside them",
                            .domain = "xs increasing, and as long as ys",
                            .accuracy = AJ_ROUNDING_ONLY};

aj_value(aj_spline)(aj_value x, const aj_value *xs, const aj_value *ys, size_t count) {
    aj_operand arguments[] = {aj_scalar(x), aj_array(xs, count), aj_array(ys, count)};
    return aj_apply_to_operands(&aj_spline_op, arguments).value;
}
