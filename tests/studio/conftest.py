"""scripts/test-studio builds what these tests need, and runs them."""

import subprocess

import pytest
from browser import NATIVE, SITE, open_studio


@pytest.fixture(scope="session")
def browser():
    with open_studio(SITE) as opened:
        yield opened


@pytest.fixture
def studio(browser):
    """The page on a first visit, with few paths. The console must stay clean."""
    browser.visit()
    browser.select("#paths", "10,000")
    browser.settle()
    yield browser
    assert browser.driver.get_log("browser") == []


@pytest.fixture(scope="session")
def engine(browser):
    """Runs a command in WebAssembly."""
    browser.visit()
    browser.click("#stop")
    return browser.adjoin


@pytest.fixture
def native(tmp_path):
    """Runs the same command in the native build, and gives what it prints."""

    def run(command, script, *flags):
        (tmp_path / "script.adj").write_text(script)
        words = [NATIVE, command, "script.adj", *flags]
        done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True)
        return {"status": done.returncode, "out": done.stdout, "err": done.stderr}

    return run
