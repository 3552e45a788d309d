"""The three views, and the figures that they show."""

import json
import math
import re

import pytest
from browser import ROOT, sample
from selenium.webdriver.common.keys import Keys

PHOENIX = json.loads((ROOT / "tests/models/expected.json").read_text())["phoenix"]["figures"]
FORWARD = "input spot = 100\ninput vol = 0.2\noutput y = spot^2 + 0 * vol * normal()"


def estimates(studio):
    """The value and its Greeks as they are shown, each with its error."""
    values = studio.texts("#outputs :checked ~ .value, #greeks .number")
    errors = studio.texts("#outputs :checked ~ .error-bar, #greeks .error-bar")
    return [(float(value), float(error.lstrip("± "))) for value, error in zip(values, errors)]


def primitives(listing):
    return sorted(re.findall(r"^v\d+ = (\w+)", listing, re.MULTILINE))


def op_row(studio, name):
    return studio.texts(f'#op-rows tr:has([value="{name}"]) td')


def readings(studio, region):
    return [float(text.split()[0]) for text in studio.texts(f"{region} .reading")]


def test_phoenix_meets_its_quadrature_with_errors_that_tighten(studio):
    rough = estimates(studio)
    studio.select("#paths", "1,000,000")
    studio.until(lambda: studio.text("#provenance").startswith("1,000,000 paths"))
    fine = estimates(studio)
    assert len(fine) == len(PHOENIX)
    for (value, error), (_, rough_error), exact in zip(fine, rough, PHOENIX.values()):
        assert abs(value - exact) < 4 * error
        assert error < rough_error
    assert rough[0][1] / fine[0][1] == pytest.approx(10, rel=0.1)


def test_the_page_shows_the_command_s_figures(studio, native):
    printed = native("price", sample("phoenix"), "--format=json", "--paths=10000")["out"]
    price = json.loads(printed)["outputs"]["price"]
    expected = [price, *price["greeks"].values()]
    assert len(estimates(studio)) == len(expected)
    for (value, error), figure in zip(estimates(studio), expected):
        assert (value, error) == pytest.approx(tuple(figure.values())[:2], abs=error / 20)


def test_a_field_moves_the_figures_and_the_ladder(studio):
    studio.write(FORWARD)
    studio.paste('#greeks [aria-label="spot"]', "30")
    studio.settle()
    assert estimates(studio) == [(900, 0), (60, 0), (0, 0)]
    assert readings(studio, "#ladder") == [900, 60]
    studio.click("#reset")
    assert estimates(studio)[0] == (10000, 0)


def test_a_bad_field_leaves_no_figure_and_can_be_mended(studio):
    studio.paste('#greeks [aria-label="wait"]', "-1")
    studio.settle()
    assert "a fixing that is due belongs in past" in studio.text("#problem")
    assert studio.text("#outputs, #greeks .number, #ladder") == ""
    studio.paste('#greeks [aria-label="wait"]', "0.1")
    studio.settle()
    assert studio.text("#problem") == "" and len(estimates(studio)) == len(PHOENIX)


def test_each_output_has_its_own_greeks(studio):
    studio.write("input x = 3\noutput square = x^2\noutput cube = x^3")
    studio.choose("output", "cube")
    assert estimates(studio) == [(27, 0), (27, 0)]
    studio.choose("output", "square")
    assert estimates(studio) == [(9, 0), (6, 0)]
    assert readings(studio, "#ladder") == [9, 6]


def test_the_ladder_has_the_warnings_of_its_rungs(studio):
    studio.write('input x = 10\ns = x + uniform()\nrequire s < 12, "too high"\noutput y = s')
    assert studio.text("#warnings") == ""
    assert "too high" in studio.text("#ladder .warnings")


def test_the_ladder_keeps_within_a_requirement_unless_its_range_is_typed(studio):
    studio.write('input x = 10\nrequire x < 12, "too high"\noutput y = x^2')
    assert readings(studio, "#ladder") == [100, 20]
    studio.paste("#ladder-to", "13")
    studio.press(Keys.ENTER)
    studio.settle()
    assert "too high" in studio.text("#ladder .failure")


def test_errors_and_warnings_are_marked_at_their_lines(studio):
    studio.write("input x = 1\n\noutput y = x + sopt")
    assert studio.texts("#lines .error") == ["output y = x + sopt"]
    assert studio.text("#problem").startswith("script.adj:3:16:")
    assert studio.text("#outputs") == ""
    studio.write("input x = 1\nalvie = 2\noutput y = x")
    assert studio.texts("#lines .error") == []
    assert studio.texts("#lines .warning") == ["alvie = 2"]
    assert studio.texts("#warnings b") == ["unused"]


def test_a_new_op_is_checked_plotted_and_expanded(studio):
    studio.click("#ops-tab")
    studio.click("#add-op")
    studio.paste("#point", "-1.5")
    studio.press(Keys.ENTER)
    studio.settle()
    s = 1 / (1 + math.exp(1.5))
    value, slope = -1.5 * s, s - 1.5 * s * (1 - s)
    verdict, nodes, *figures = op_row(studio, "swish")
    assert verdict == "ok"
    assert [float(figure) for figure in figures] == pytest.approx([value, slope, slope], rel=5e-7)
    assert readings(studio, "#graph") == pytest.approx([value, slope], rel=1e-5)
    expansion = primitives(studio.text("#graph .listing"))
    assert len(expansion) == 1 + int(nodes) and "exp" in expansion


def test_a_wrong_rule_is_caught_at_a_point_or_over_its_domain(studio):
    studio.write("op square(x) = x^2\nderivative square(x) = where(x < 2, 2 * x, x)")
    studio.click("#ops-tab")
    assert op_row(studio, "square")[0] == "ok"
    studio.click("#everywhere")
    assert op_row(studio, "square")[0] == "wrong"
    assert "bump" in studio.text("#op .detail")


def test_the_plot_of_every_op_passes_through_its_row(studio):
    studio.click("#ops-tab")
    studio.write(
        "op powers(x, n) {\n y = 0\n for i in 0..n { y += x^i }\n return y\n}\n"
        "op tanh(v) = [v[0] * v[1], 2]"
    )
    script = "return [...document.querySelectorAll('#op-rows input')].map(e => e.value)"
    names = studio.driver.execute_script(script)
    assert names[:2] == ["powers", "tanh"] and "standard tanh" in names
    for name in names:
        studio.driver.execute_script("arguments[0].click()", studio.find(f'[value="{name}"]'))
        studio.settle()
        figures = [float(figure) for figure in op_row(studio, name)[2:4] if figure]
        assert readings(studio, "#graph") == pytest.approx(figures, rel=1e-5), name


def test_inside_has_every_stage_and_language(studio, native):
    script = sample("digital")
    stages = native("emit", script, "--stage=?")["err"].split("choose from ")[1].strip().split(", ")
    studio.write(script)
    studio.click("#inside-tab")
    assert studio.texts("#stages label") == [*stages, "bytecode", "vector C", "CUDA-C", "GLSL"]
    for stage in stages:
        studio.choose("stage", stage)
        expected = native("emit", script, f"--stage={stage}")["out"]
        # The order in which the jump pass records two arguments is the C compiler's choice.
        content = primitives if stage == "jumps" else str.rstrip
        assert content(studio.text("#listing pre")) == content(expected), stage
    marks = {"vector C": "vector_size", "CUDA-C": "__global__", "GLSL": "#version"}
    for language, mark in marks.items():
        studio.choose("stage", language)
        assert mark in studio.text("#listing pre")
