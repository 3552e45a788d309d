"""Values and tables for scripts, shifts, grids, the explain and print."""

from datetime import date

import numpy as np
import pandas as pd
import pytest

import adjoin as aj

SUM = "input spot = {SX5E: 100, SPX: 200}\ninput vol = 0.2\noutput y = sum(spot) + vol"
BOOK = """
input today
const book
values = {}
for id in labels(book) {
    trade = book[id]
    values[id] = trade["size"] * (trade["expiry"] - today)
    if trade["type"] == "put" { values[id] = -values[id] }
}
output price = values
"""


@pytest.fixture(scope="module")
def kernel():
    return aj.script(SUM).compile()


def test_a_book_from_a_frame_or_its_file(tmp_path):
    expiries = pd.to_datetime(["2027-01-03", "2027-02-01"])
    columns = {"type": ["call", "put"], "expiry": expiries, "size": [10, 4], "note": [None, "x"]}
    book = pd.DataFrame(columns, pd.Index(["EQ-1", "EQ-2"], name="id"))
    book.to_csv(tmp_path / "book.csv", date_format="%d/%m/%Y")
    values, tables = {"today": pd.Timestamp("2027-01-01")}, {"book": tmp_path / "book.csv"}
    for tape in (
        aj.script(BOOK, {**values, "book": book}),
        aj.script(BOOK, {**values, "book": book.to_dict("index")}),
        aj.script(BOOK, values, tables=tables, dates="dmy"),
    ):
        result = tape.compile().run()
        assert result.value.to_dict() == {"EQ-1": 20, "EQ-2": -124}
        assert result.greeks["today"].value.to_dict() == {"EQ-1": -10, "EQ-2": 4}
        assert tape.consts["book"]["EQ-2", "expiry"] == date(2027, 2, 1)
    with pytest.raises(aj.InvalidError, match='dates="dmy" or dates="mdy"'):
        aj.script(BOOK, values, tables=tables)


def test_a_history_has_gaps_that_matter_only_if_read(tmp_path):
    days = pd.to_datetime(["2024-01-02", "2024-01-03"])
    history = pd.DataFrame({"Open": [100, np.nan], "Close": [101.0, 103.0]}, days)
    history.to_csv(tmp_path / "h.csv", index_label="Date")
    (tmp_path / "t.adj").write_text("const close\noutput y = close[2024-01-03]")
    from_file = aj.load(tmp_path / "t.adj", tables={"close": (tmp_path / "h.csv", "Close")})
    assert from_file.compile().run().value == 103
    source = "const h\nconst column\noutput y = h[2024-01-03][column]"
    assert aj.script(source, {"h": history, "column": "Close"}).compile().run().value == 103
    with pytest.raises(aj.InvalidError, match="2024-01-03"):
        aj.script(source, {"h": history, "column": "Open"})


def test_a_series_gives_an_input_its_labels():
    source = "input zero\nconst tenor\noutput y = discount(years(tenor), years(labels(zero)), zero)"
    zero = pd.Series({"6M": 0.02, "1Y": 0.03, "2Y": 0.04})
    result = aj.script(source, {"zero": zero, "tenor": "18M"}).compile().run()
    assert result.value == pytest.approx(np.exp(-0.03 - 0.05 / 2))
    assert result.greeks["zero"].value["2Y"] == pytest.approx(-result.value)


def test_plain_arrays_and_series_still_fill_an_array_with_no_labels(tmp_path):
    source = "input v = [0, 0, 0, 0]\noutput y = v[1]"
    aj.script(source).save(tmp_path / "t.tape")
    table = pd.DataFrame([[1, 2], [3, 4]], ["a", "b"], ["c", "d"])
    for v in (
        table,
        table.to_numpy(),
        pd.Series([1, 2, 3, 4], [*"abcd"]),
        pd.Series([1, 2, 3, 4], [1, 2, 5, 10]),
    ):
        for tape in aj.script(source, {"v": v}), aj.load(tmp_path / "t.tape", {"v": v}):
            assert tape.compile().run().greeks["v[1]"].value == 1
            assert tape.inputs["v"].tolist() == [1, 2, 3, 4]


def test_shifts_come_after_levels(kernel):
    shifts = {"spot*": 0.9, "vol+": 0.01, "spot[SPX]": 300}
    assert kernel.run(inputs=shifts).value == pytest.approx(360.21)
    assert aj.script(SUM, shifts).compile().run().value == pytest.approx(360.21)
    with pytest.raises(aj.InvalidError, match="did you mean 'vol'"):
        kernel.run(inputs={"vool+": 1})
    table = aj.record(lambda vol: vol, {"vol": {"1Y": [1, 2], "2Y": [3, 4]}}).compile()
    assert table.run(inputs={"vol[2Y]+": 1}).value.tolist() == [[1, 2], [4, 5]]


def test_scenarios_shift_the_run_s_inputs(kernel, tmp_path):
    frame = pd.DataFrame({"scenario": ["down", "up"], "spot*": [0.5, 2], "vol+": [0.1, 0]})
    frame.to_csv(tmp_path / "s.csv", index=False)
    for given in frame, tmp_path / "s.csv":
        result = kernel.run(inputs={"spot[SPX]": 300}, scenarios=given)
        assert [s.value for s in result.scenarios] == pytest.approx([200.3, 800.2])


def test_a_grid(kernel):
    result = kernel.run(ladder=[("spot*", 0.8, 1.2, 5), ("vol+", -0.05, 0.05, 3)])
    assert result.scenarios[5].label == "spot*=0.9 vol+=0.05"
    frame = result.grid().change.value.to_pandas()
    assert (list(frame.index), list(frame.columns)) == ([0.8, 0.9, 1, 1.1, 1.2], [-0.05, 0, 0.05])
    assert frame.loc[0.9, 0.05] == pytest.approx(-29.95)
    assert result.grid("y").value[1, 2] == pytest.approx(270.25)
    with pytest.raises(aj.InvalidError, match="ladder"):
        kernel.run().grid()


def test_the_explain_of_a_product():
    """Along a straight line, each factor's part is its change times the mean of the others."""
    source = "input today\ninput a\ninput b\noutput y = sum(a) * b + (today - 2027-01-01)"
    monday = {"today": date(2027, 1, 4), "a": {"p": 1, "q": 2}, "b": 10}
    tuesday = {"today": date(2027, 1, 5), "a": {"p": 2, "q": 5}, "b": 20}
    start = aj.script(source, monday)
    for end in aj.script(source, tuesday), tuesday:
        explanation = aj.explain(start, end, paths=1, backend="bytecode")
        y = explanation["y"]
        assert (y.start.value, y.end.value, y.change.value) == (33, 144, 111)
        parts = {name: part.value for name, part in (y.parts | y.elements["a"]).items()}
        assert parts == pytest.approx({"today": 1, "a": 60, "b": 50, "a[p]": 15, "a[q]": 45})
        assert y.unexplained.value == pytest.approx(0, abs=1e-12)
    assert list(explanation.to_frame()["part"]) == ["today", "a", "b", "unexplained", "change"]
    assert "<svg" in explanation.html()
    shifted = aj.explain(start, {"b*": 2}, inputs={"b": 5})["y"]
    assert (shifted.start.value, shifted.parts["b"].value) == pytest.approx((18, 15))


def test_print_follows_one_path(capsys):
    def shown(x):
        z = aj.normal()
        aj.print("x is", x, x[0] > 1, date(2027, 3, 15))
        aj.print(z)
        return z

    source = 'input x\nz = normal()\nprint("x is", x, 0, 2027-03-15)\nprint(z)\noutput y = z'
    inputs = {"x": {"a": 1, "b": 2.5}}
    for tape in aj.record(shown, inputs), aj.script(source, inputs):
        kernel = tape.compile()
        mean = kernel.run(2).value
        kernel.run(2, print_path=1)
        first, one, again, two = capsys.readouterr().err.splitlines()
        assert first == again == "x is {a: 1, b: 2.5} 0 2027-03-15"
        assert (float(one) + float(two)) / 2 == pytest.approx(mean)
