import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.report.pages import page_with_markup_everywhere

pytestmark = pytest.mark.operations

# Each chart's size on screen, its count of drawn shapes, its smallest text, and any text cut off.
MEASURE_CHARTS = """charts => charts.map(chart => {
    const box = chart.getBoundingClientRect();
    const boxes = tag => [...chart.querySelectorAll(tag)].map(e => e.getBoundingClientRect());
    return {
        width: box.width,
        shapes: boxes('path, use').filter(b => b.width > 0 && b.height > 0).length,
        text_height: Math.min(...boxes('text').map(b => b.height)),
        cut_off: boxes('text').filter(b => b.left < box.left - 1 || b.right > box.right + 1).length,
    };
})"""


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    return page_with_markup_everywhere(tmp_path_factory.mktemp("report")).as_uri()


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    quiet = ["--disable-quic", "--disable-background-networking", "--disable-component-update"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=[*quiet, "--disable-gpu"])


@pytest.mark.parametrize("width", [1280, 360])
def test_charts_draw_with_no_network_and_no_error(browser, report, width):
    page = browser.new_page(viewport={"width": width, "height": 800}, offline=True)
    requests, complaints = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", complaints.append)
    page.goto(report)

    charts = page.eval_on_selector_all("svg", MEASURE_CHARTS)
    assert len(charts) >= 10
    for chart in charts:
        assert chart["width"] >= 300
        assert chart["shapes"] > 0
        assert chart["text_height"] >= 10
        assert chart["cut_off"] == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.title() == "taxfuse 2023: passed"
    assert (requests, complaints) == ([report], [])
