"""The real `taxfuse ui`, in a browser."""

import shutil
from urllib.parse import urlsplit

import dagster as dg
import pytest
from playwright.sync_api import expect

from assets.release import STAGES
from tests.operations.browser import browser_page, launch
from tests.operations.processes import dagster_ui, wait_for
from tests.pipeline.faults import halve_survey_wages
from tests.pipeline.running import hashes, latest

pytestmark = pytest.mark.operations


@pytest.fixture
def page():
    if not shutil.which("chromium"):
        pytest.skip("chromium is not on PATH")
    with browser_page() as page:
        yield page


def test_a_build_its_lineage_and_a_withheld_release(page, built, tmp_path):
    out, home, hosts = tmp_path / "out", shutil.copytree(built.home, tmp_path / "home"), set()
    page.on("request", lambda request: hosts.add(urlsplit(request.url).hostname))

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
        assert launch(page, instance, "Materialize all").is_success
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
        assert launch(page, instance, "Execute all").is_failure
        page.reload()
        sees("differs from the survey", "failed check")

        page.goto(f"{url}/assets/release")
        refused = launch(page, instance, "Materialize")
        page.goto(f"{url}/runs/{refused.run_id}?logs=type%3ASTEP_FAILURE")
        sees("Release withheld", "withheld")
        assert refused.is_failure
        assert latest(out) == good

    assert hosts <= {"127.0.0.1", None}
