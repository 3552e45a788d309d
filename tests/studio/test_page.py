"""The page around the views: stopping, links, the keyboard, a narrow screen and hostile text."""

import pytest
from browser import SITE, sample, site_files
from selenium.webdriver.common.keys import Keys

HOSTILE = "</pre><img src=x onerror=alert(1)><script>alert(2)</script><b id=planted>"
VIEWS = ["price", "ops", "inside"]


def focused(studio):
    element = studio.driver.switch_to.active_element
    return element.get_attribute("id") or element.accessible_name


def tab_to(studio, name):
    for _ in range(40):
        studio.press(Keys.TAB)
        if focused(studio) == name:
            return
    pytest.fail(f"Tab never reached {name}")


def workers(studio):
    targets = studio.driver.execute_cdp_cmd("Target.getTargets", {})["targetInfos"]
    return [target for target in targets if target["type"] == "worker"]


def assert_nothing_is_planted(studio):
    assert studio.texts("img, #planted, body script") == []


def test_a_long_run_stops_and_the_page_lives_on(studio):
    studio.select("#paths", "100,000,000")
    studio.select("#sample", "libor")  # far more work than any test waits for
    studio.until(lambda: "forward" in studio.text("#greeks") and studio.text("#ladder figure"))
    assert studio.text("#status") == "Running" and len(workers(studio)) == 2
    studio.click("#stop")
    assert studio.text("#status") == "Stopped"
    studio.until(lambda: not workers(studio))
    assert studio.text("#outputs .value")
    studio.write("output y = 6 * 7")
    assert studio.text("#outputs .value") == "42"


def test_figures_are_dimmed_until_they_are_the_new_script_s(studio):
    assert studio.texts("#figures.stale") == []
    studio.paste("#script", "for i in 0..20000 { for j in 0..20000 { _ = 1 } }\noutput y = 1")
    studio.press(Keys.ESCAPE)
    assert studio.text("#status") == "Stopped"
    assert len(studio.texts("#figures.stale, #ladder.stale")) == 2


def test_a_link_carries_the_script_and_its_inputs(studio):
    script = "# Δ & é, 100%\ninput x = 2\noutput y = x^2"
    studio.write(script)
    studio.paste('#greeks [aria-label="x"]', "5")
    studio.click("#share")
    studio.until(lambda: studio.text("#share") != "Copy link")
    link = studio.driver.current_url
    studio.visit(link)
    studio.settle()
    assert studio.find("#script").get_property("value") == script
    assert studio.text("#outputs .value") == "25"
    studio.visit(link[:-6])
    assert "cut short" in studio.text("#problem") and studio.text("#outputs") == ""


def test_back_returns_to_the_script_that_a_sample_replaced(studio):
    studio.write("output y = 6 * 7")
    studio.select("#sample", "digital")
    studio.until(lambda: studio.text("#outputs .name") == "price")
    studio.driver.back()
    studio.until(lambda: studio.text("#outputs .value") == "42")


def test_the_editor_follows_the_caret_with_its_layers_in_step(studio):
    studio.paste("#script", "#")
    studio.press("-" * 120, "\n" * 50, "#", "-" * 130)
    editor, area = studio.find("#editor"), studio.find("#script")
    for offset in "scrollTop", "scrollLeft":
        assert editor.get_property(offset) > 0 and area.get_property(offset) == 0


def test_only_the_site_s_own_files_are_fetched(studio):
    for view in VIEWS:
        studio.click(f"#{view}-tab")
    files = {f"GET /{path.relative_to(SITE)}" for path in site_files()}
    assert "GET /engine.wasm" in studio.server.requests
    assert set(studio.server.requests) <= {"GET /", *files}
    script = "return performance.getEntriesByType('resource').map(entry => entry.name)"
    assert all(name.startswith(studio.address) for name in studio.driver.execute_script(script))


def test_the_keyboard_reaches_everything(studio):
    studio.visit()
    tab_to(studio, "script")
    studio.press(Keys.CONTROL, "a")
    studio.press("op cube(x) = x^3\ninput spot = 2\noutput y = cube(spot)")
    tab_to(studio, "price-tab")
    studio.settle()
    tab_to(studio, "spot")
    studio.press("3")
    studio.press(Keys.CONTROL, Keys.ENTER)
    studio.settle()
    assert studio.text("#outputs .value") == "27" and focused(studio) == "spot"
    tab_to(studio, "y")
    studio.press(Keys.RIGHT)
    assert studio.texts("#ladder .reading")[0] == "29.5036 at 3.09"

    tab_to(studio, "price-tab")
    studio.press(Keys.RIGHT)
    studio.settle()
    assert focused(studio) == "ops-tab" and studio.text("#op h2") == "cube"
    tab_to(studio, "cube your macro")
    studio.press(Keys.DOWN)
    assert studio.text("#op h2") == "relu"

    tab_to(studio, "ops-tab")
    studio.press(Keys.END)
    tab_to(studio, "tape")
    studio.press(Keys.RIGHT)
    studio.settle()
    assert studio.find("#listing pre").accessible_name == "simplify"


@pytest.mark.parametrize("view", VIEWS)
def test_a_narrow_screen_needs_no_sideways_scrolling(studio, view):
    studio.visit(width=340, height=700)
    studio.select("#paths", "10,000")
    studio.write(sample("worst_of_phoenix"))
    studio.click(f"#{view}-tab")
    script = """return [document.documentElement, ...document.querySelectorAll(arguments[0])]
        .map(element => element.scrollWidth - element.clientWidth)"""
    assert set(studio.driver.execute_script(script, "section, [role=tabpanel]")) == {0}
    source, results = studio.find("#source").rect, studio.find("#results").rect
    assert results["y"] >= source["y"] + source["height"] and results["width"] > 300


def test_hostile_text_stays_text(studio):
    studio.write(
        f'# {HOSTILE}\ninput x = {{"{HOSTILE}": 2}}\nprint("{HOSTILE}")\n'
        f'require normal() < 1, "{HOSTILE}"\noutput y = x * normal()\n'
        f'op never(v) {{\n require v > 9, "{HOSTILE}"\n return v\n}}'
    )
    for place in "lines", "greeks", "outputs", "warnings", "printed", "ladder-input", "ladder":
        assert HOSTILE in studio.text(f"#{place}"), place
    assert_nothing_is_planted(studio)
    studio.click("#ops-tab")
    assert HOSTILE in studio.text("#op .detail")
    studio.write(HOSTILE)
    assert HOSTILE in studio.text("#problem")
    assert_nothing_is_planted(studio)
