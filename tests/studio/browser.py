"""The studio in Chromium, behind a local server, as a user would work it."""

import contextlib
import functools
import gzip
import http.server
import os
import shutil
import threading
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

ROOT = Path(__file__).resolve().parents[2]
SITE = ROOT / "build-studio/site"
NATIVE = ROOT / "build/adjoin"
PATIENCE = 120  # seconds, after which a wait is taken for a hang

# Runs one of the engine's commands through the page's own worker.
COMMAND = """
const [words, script, done] = arguments;
import('./job.js').then(({ Job }) => {
  const job = new Job(document.createElement('div'), failure => done({ failure }));
  job.start(async adjoin => done(await adjoin(words, script)));
});
"""


def sample(name):
    return (SITE / "samples" / f"{name}.adj").read_text()


def site_files():
    return [path for path in SITE.rglob("*") if path.is_file()]


def compressed_size():
    return sum(len(gzip.compress(path.read_bytes())) for path in site_files())


class Handler(http.server.SimpleHTTPRequestHandler):
    def log_request(self, code="-", size="-"):
        self.server.requests.append(f"{self.command} {self.path}")


@contextlib.contextmanager
def serve(folder):
    handler = functools.partial(Handler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.requests = []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def chromium():
    options = webdriver.ChromeOptions()
    options.add_argument("--headless")
    options.add_argument("--disable-dev-shm-usage")
    options.add_argument("--disable-background-networking")
    options.add_argument("--disable-features=BackForwardCache")  # it keeps old pages' workers
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # Chromium has none for root
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    driver = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)
    driver.set_script_timeout(PATIENCE)
    return driver


@contextlib.contextmanager
def open_studio(folder):
    with serve(folder) as server, chromium() as driver:
        yield Studio(driver, server)


class Studio:
    def __init__(self, driver, server):
        self.driver = driver
        self.server = server
        self.address = f"http://127.0.0.1:{server.server_port}/"

    def visit(self, address=None, width=1280, height=800):
        screen = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
        self.driver.get("about:blank")
        self.driver.get(address or self.address)
        self.until(lambda: self.text("#status") or self.text("#problem"))

    def until(self, holds):
        return WebDriverWait(self.driver, PATIENCE, 0.05).until(lambda _: holds())

    def settle(self):
        self.until(lambda: self.text("#status") != "Running")

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        """Read in one step, since a run may redraw the page between two."""
        script = "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)"
        return self.driver.execute_script(script, selector)

    def text(self, selector):
        return "".join(self.texts(selector))

    def click(self, selector):
        self.find(selector).click()
        self.settle()

    def choose(self, group, value):
        self.click(f'label:has(input[name="{group}"][value="{value}"])')

    def select(self, selector, value):
        Select(self.find(selector)).select_by_visible_text(value)

    def paste(self, selector, text):
        field = self.find(selector)
        self.driver.execute_script("arguments[0].focus(); arguments[0].select()", field)
        self.driver.execute_cdp_cmd("Input.insertText", {"text": text})

    def write(self, script):
        self.paste("#script", script)
        self.settle()

    def press(self, *keys):
        self.driver.switch_to.active_element.send_keys(*keys)

    def adjoin(self, command, script, *flags):
        """What the command prints, as `out` and `err`, or else its `failure`."""
        return self.driver.execute_async_script(COMMAND, [command, "script.adj", *flags], script)
