"""The real `taxfuse ui`, in a browser."""

import shutil
from urllib.parse import urlsplit

import dagster as dg
import pytest
from playwright.sync_api import expect, sync_playwright

from assets.release import STAGES
from tests.operations.processes import PATIENCE, dagster_ui, wait_for
from tests.pipeline.faults import halve_survey_wages
from tests.pipeline.running import hashes, latest

pytestmark = pytest.mark.operations

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@pytest.fixture
def page():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    expect.set_options(timeout=200 * PATIENCE)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        page = browser.new_page(viewport={"width": 1800, "height": 1000})
        page.set_default_timeout(200 * PATIENCE)
        yield page


def test_a_build_its_lineage_and_a_withheld_release(page, built, tmp_path):
    out, home, hosts = tmp_path / "out", shutil.copytree(built.home, tmp_path / "home"), set()
    page.on("request", lambda request: hosts.add(urlsplit(request.url).hostname))

    def launch(button):
        """Click, and return the run once it has ended."""
        count = instance.get_runs_count()
        page.get_by_role("button", name=button).click()
        wait_for(lambda: page.wait_for_timeout(200) or instance.get_runs_count() > count)
        wait_for(lambda: instance.get_runs(limit=1)[0].is_finished)
        return instance.get_runs(limit=1)[0]

    def sees(text, screenshot=None):
        expect(page.get_by_text(text).first).to_be_visible()
        if screenshot:
            page.screenshot(path=tmp_path / f"{screenshot}.png")

    with (
        dagster_ui(built.settings, out, home) as url,
        dg.DagsterInstance.from_config(str(home)) as instance,
    ):
        page.goto(f"{url}/runs")
        sees(instance.get_runs()[0].run_id[:8], "recorded from the command line")

        page.goto(f"{url}/asset-groups")
        assert launch("Materialize all").is_success
        assert hashes(out) == hashes(built.out)
        page.keyboard.press("Alt+e")
        for asset in (*STAGES, "release"):
            expect(page.locator("foreignObject").get_by_text(asset).first).to_be_visible()
        sees("publication", "lineage")

        page.goto(f"{url}/assets/evidence?view=events")
        page.get_by_text("[Show Markdown]").first.click()
        chart = page.get_by_role("img", name="Returns by AGI band")
        wait_for(lambda: chart.evaluate("image => image.naturalWidth"))
        sees("Returns by AGI band", "chart")

        good = latest(out)
        halve_survey_wages(out)
        page.goto(f"{url}/assets/finalized_export?view=checks&checkDetail=parity")
        assert launch("Execute all").is_failure
        page.reload()
        sees("differs from the survey", "failed check")

        page.goto(f"{url}/assets/release")
        refused = launch("Materialize")
        page.goto(f"{url}/runs/{refused.run_id}?logs=type%3ASTEP_FAILURE")
        sees("Release withheld", "withheld")
        assert refused.is_failure
        assert latest(out) == good

    assert hosts <= {"127.0.0.1", None}
