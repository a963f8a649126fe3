from pathlib import Path

from taxfuse.release import dictionary_page


def test_the_dictionary_in_the_docs_is_current():
    stored = (Path(__file__).parents[2] / "docs" / "dictionary.md").read_text(encoding="utf-8")
    assert stored.strip() == dictionary_page.page(), (
        f"Run: python -m {dictionary_page.__name__} > docs/dictionary.md"
    )
