"""The reference cases, where a `shared` folder lies beside the checkout."""

import pytest
from support import SHARED, assert_as_expected, run

FOLDERS = ["scenarios", "survey", "profiles", "accept_reject", "tables", "impossibility"]
FILES = [file for folder in FOLDERS for file in sorted((SHARED / "cases" / folder).glob("*.prop"))]


@pytest.mark.parametrize("file", FILES, ids=lambda file: f"{file.parent.name}/{file.name}")
def test_every_check_gets_its_expected_verdict(file):
    assert_as_expected(run(path=file))
