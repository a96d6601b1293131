"""The observer's page, in a real browser."""

import json
import os
import re
import shutil
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from grbz_infer.alerts.board import page
from grbz_infer.alerts.live import live_bursts
from grbz_infer.alerts.tracker import Tracker
from grbz_infer.sky.sites import find_site
from grbz_infer.times import mjd_now, mjd_of_day
from tests.conftest import ROOT
from tests.grbz_infer.alerts import night

NOW, SITE = mjd_of_day(2040, 3, 15) + 2 / 24, find_site("Paranal")
FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --disable-dev-shm-usage"
)
MARKUP = """<img src=x onerror="document.title='ran'"></script><b id=ours>&amp;'"""
HAND_CLOCK = "setInterval = (call, ms) => { window.aMinuteLater = () => ms <= 60000 && call() }"


@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    webdriver = pytest.importorskip("selenium.webdriver")
    if not ((binary := shutil.which("chromium")) and (driver := shutil.which("chromedriver"))):
        pytest.skip("needs chromium and chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = binary
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    profile = f"--user-data-dir={tmp_path_factory.mktemp('profile')}"
    for flag in (*FLAGS.split(), profile, *["--no-sandbox"] * is_root):
        options.add_argument(flag)
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as running:
        yield running


@pytest.fixture
def browser(chromium):
    """A new tab, which has stored nothing."""
    first = chromium.current_window_handle
    chromium.switch_to.new_window()
    yield chromium
    chromium.get_log("browser")
    chromium.close()
    chromium.switch_to.window(first)


@pytest.fixture(scope="module")
def bursts(estimator):
    tracker = Tracker(estimator)
    for line in (ROOT / "examples" / "night.jsonl").read_text().splitlines():
        tracker.update(line)
    return live_bursts(tracker, NOW, site=SITE)


@pytest.fixture
def path(tmp_path, bursts):
    page.write_board(tmp_path / "board.html", bursts, NOW, SITE)
    return tmp_path / "board.html"


@pytest.fixture
def a_minute_later(browser):
    """Fires the page's timer."""
    browser.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": HAND_CLOCK})
    return lambda: browser.execute_script("return aMinuteLater()")


def each(browser, selector, expression="e.textContent"):
    script = f"return [...document.querySelectorAll(arguments[0])].map(e => {expression})"
    return browser.execute_script(script, selector)


def wait_until(browser, holds):
    from selenium.common import WebDriverException
    from selenium.webdriver.support.wait import WebDriverWait

    WebDriverWait(browser, 30, 0.1, [WebDriverException]).until(lambda _: holds())


def emulate(browser, width, scheme="dark"):
    metrics = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": width < 600}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
    features = [{"name": "prefers-color-scheme", "value": scheme}]
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})


def luminance(colour):
    """As WCAG 2 defines it."""
    shares = [int(part) / 255 for part in re.findall(r"\d+", colour)[:3]]
    red, green, blue = (s / 12.92 if s <= 0.04045 else ((s + 0.055) / 1.055) ** 2.4 for s in shares)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


@pytest.mark.parametrize("scheme", ["dark", "light"])
@pytest.mark.parametrize("width", [320, 1280])
def test_it_reads_on_any_screen(browser, path, bursts, width, scheme):
    emulate(browser, width, scheme)
    browser.get(path.as_uri())
    each(browser, "details", "e.open = true")
    assert each(browser, "h2") == [burst.result.name for burst in bursts]
    assert each(browser, "article", "e.querySelectorAll('svg').length") == [4, 4, 1, 4]
    assert each(browser, "html", "e.scrollWidth")[0] <= width
    assert min(each(browser, "svg", "e.getBoundingClientRect().width")) > 230
    assert each(browser, "details a", "e.href")[0] == "https://gcn.nasa.gov/circulars/900014"
    assert (
        each(browser, ".far .chances li")[-1] == f"{bursts[0].outlook.advised_filter} Next filter"
    )
    linked = each(browser, "nav a", "document.querySelector(e.hash + ' h2').textContent")
    assert linked == each(browser, "h2")
    card = luminance(each(browser, "article", "getComputedStyle(e).backgroundColor")[0])
    assert card < 0.02 if scheme == "dark" else card > 0.9
    for colour in set(each(browser, "dt, dd, strong, a, small", "getComputedStyle(e).color")):
        darker, lighter = sorted((card, luminance(colour)))
        assert (lighter + 0.05) / (darker + 0.05) > 4.5
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []
    assert browser.get_log("browser") == []  # such as a malformed path, or a refused script


def test_a_circulars_text_stays_text(browser, estimator, tmp_path):
    tracker, subject = Tracker(estimator), f"{night.NAME}: {MARKUP}{'x' * 150}"
    tracker.update(night.circular(108, 1, subject, "Soon."))
    record = {"name": MARKUP, "t90": 30, "fluence": 1e-5, "trigger_time": night.TRIGGER - 1}
    tracker.update(json.dumps(record))
    now = night.TRIGGER + 1
    page.write_board(path := tmp_path / "board.html", live_bursts(tracker, now), now)
    emulate(browser, 320)
    browser.get(path.as_uri())
    each(browser, "details", "e.open = true")
    assert (each(browser, "h2"), each(browser, "bdi")) == ([MARKUP, night.NAME], [subject])
    assert (each(browser, "img, #ours"), browser.title) == ([], "Bursts tonight")
    assert each(browser, "html", "e.scrollWidth")[0] <= 320


@pytest.mark.parametrize(("minutes", "warning"), [(20, ""), (45, "This page is 45 minutes old")])
def test_it_warns_when_it_is_old(browser, tmp_path, monkeypatch, minutes, warning):
    then = mjd_now() - minutes / 1440
    monkeypatch.setattr(page, "mjd_now", lambda: then)
    page.write_board(path := tmp_path / "board.html", [], then)
    browser.get(path.as_uri())
    assert browser.find_element("id", "stale").text.partition(".")[0] == warning
    assert "No bursts in the last 3 days" in each(browser, "header")[0]
    assert each(browser, ".replay") == []


def test_it_reloads_and_keeps_what_was_chosen(browser, path, bursts, a_minute_later):
    emulate(browser, 1280, "light")
    browser.get(path.as_uri())
    each(browser, "#theme, article:first-child summary", "e.click()")
    wait_until(browser, lambda: browser.execute_script("return sessionStorage.length") == 2)
    page.write_board(path, bursts[:2], NOW, SITE)
    a_minute_later()
    wait_until(browser, lambda: each(browser, "details", "e.open") == [True, False])
    wait_until(browser, lambda: each(browser, "html", "e.dataset.theme") == ["dark"])


def test_it_outlasts_its_server(browser, path, bursts, a_minute_later):
    class Handler(SimpleHTTPRequestHandler):
        is_down = False

        def send_head(self):
            if not Handler.is_down:
                del self.headers["If-Modified-Since"]  # the file may change within a second
                return super().send_head()
            return self.send_error(503)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=path.parent)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            browser.get(f"http://127.0.0.1:{server.server_port}/{path.name}")
            Handler.is_down = True
            page.write_board(path, bursts[:1], NOW, SITE)
            a_minute_later()
            assert len(each(browser, "article")) == len(bursts)
            Handler.is_down = False
            a_minute_later()
            wait_until(browser, lambda: len(each(browser, "article")) == 1)
        finally:
            server.shutdown()
