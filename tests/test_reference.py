"""The examples of the reference pages and the README."""

import pytest
from support import ROOT, assert_as_expected, run
from test_manual_examples import FENCE, follow

PAGES = ["README.md", "docs/language.md", "docs/verdicts.md", "docs/accept-reject.md", "docs/certificates.md"]


@pytest.mark.parametrize("page", PAGES)
def test_the_examples_pass_and_print_what_the_page_says(page, tmp_path):
    blocks = FENCE.findall((ROOT / page).read_text("utf-8"))
    files = {name: content for language, name, content in blocks if language == "prop"}
    assert files
    for name, content in files.items():
        (tmp_path / name).write_text(content, encoding="utf-8")
        assert_as_expected(run(path=tmp_path / name))
    for language, _, content in blocks:
        if language == "console":
            assert list(follow(content, tmp_path))
