"""The check for imports in a circle finds those that there are, and no others."""

import subprocess
import sys
from pathlib import Path

import pytest

CHECK = Path(__file__).parents[2] / "scripts/check_imports.py"
# `table` re-exports its child's `Score`, and the two import each other, which is allowed.
CRATE = {
    "lib.rs": "mod ladder; mod table;",
    "ladder.rs": "pub struct Account;",
    "table/mod.rs": "mod record; pub use record::Score; pub struct Table;",
    "table/record.rs": "use super::Table; use crate::ladder::Account; pub struct Score;",
}


def check(folder, added_to_ladder):
    for name, text in {**CRATE, "ladder.rs": CRATE["ladder.rs"] + added_to_ladder}.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    return subprocess.run([sys.executable, CHECK, folder], capture_output=True, text=True)


@pytest.mark.parametrize(
    "code",
    [
        "use crate::table::Score;",
        "use super::{table::{self, Score as Points}};",
        "use crate::table::Table;",
        "use crate::table::*;",
        "fn top() -> crate::table::Score { todo!() }",
        "#[cfg(test)] mod tests { fn a() {} } use crate::table::Score;",
        "use smallvec::{SmallVec, smallvec}; use crate::table::Score;",
    ],
)
def test_a_circle_is_found_however_it_is_written(tmp_path, code):
    result = check(tmp_path, code)
    assert result.returncode == 1
    assert f"record.rs imports {tmp_path}/ladder.rs (crate::ladder::Account)" in result.stderr


@pytest.mark.parametrize(
    "code",
    [
        "",
        "/// See [`crate::table::Score`].",
        """const QUOTE: char = '"'; const TEXT: &str = "use crate::table::Score;";""",
        "#[cfg(test)] mod tests { use crate::table::Score; }",
    ],
)
def test_children_comments_strings_and_unit_tests_make_no_circle(tmp_path, code):
    result = check(tmp_path, code)
    assert (result.returncode, result.stderr) == (0, "")


def test_a_macro_may_have_the_name_of_its_crate(tmp_path):
    result = check(tmp_path, "use smallvec::{SmallVec, smallvec};")
    assert (result.returncode, result.stderr) == (0, "")
