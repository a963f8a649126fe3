"""Reports of made-up builds."""

from dataclasses import replace

import pandas as pd

from taxfuse.gates import Finding, Gate
from tests.release.building import build
from tests.release.stages import SURVEY, made_up_stages

MARKUP = '<script>document.title="ran"</script><img src="x"> $a^b$ &amp;'


def page_of(folder, stages, gates=()):
    build(folder, stages, gates=gates)
    return folder / "report.html"


def farm():
    return Finding(MARKUP, {MARKUP: "is wrong"}, {MARKUP: MARKUP})


def page_with_markup_everywhere(folder):
    """A release with a waiver and replicates, and markup in every name that a user can choose."""
    survey = replace(SURVEY, name=MARKUP, notes={MARKUP: [MARKUP]})
    stages = made_up_stages(survey, waivers={"farm": MARKUP})
    stages["evidence"].legs.loc[0, "item"] = "<b>$x^$</b>"
    stages["calibrated_weights"].targets.loc[1, "name"] = MARKUP
    stages["replicates"] = pd.DataFrame(
        {"replicate": [1, 2, 3], "figure": "Total AGI", "value": [15.26e12, 15.3e12, 15.34e12]}
    )
    return page_of(folder, stages, [Gate("release", farm)])
