"""conformance.md accounts for every MUST and names only real checks, and no tag goes unaudited."""

import re
from pathlib import Path

import pytest

from noughts_check import client, server
from noughts_check.audit import Audit, Breach
from noughts_check.protocol import TAGS_FROM_SERVER, UNKNOWN_CAPABILITIES, Capability
from noughts_client import to_client

SPEC = Path(__file__).parents[2]
# These two use the word only to talk about it.
NOT_RULES = {"README.md", "conformance.md"}
DOCUMENTS = sorted(path.name for path in SPEC.glob("*.md") if path.name not in NOT_RULES)


def table(heading):
    """The cells of each row under that heading of conformance.md."""
    section = (SPEC / "conformance.md").read_text("utf-8").split(f"## {heading}\n")[1]
    lines = [line for line in section.split("\n## ")[0].splitlines() if line.startswith("|")]
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines[2:]]


CHECKED = table("The MUSTs that it checks")
UNSEEN = table("The MUSTs that it cannot see")


def mistakes(document, text):
    """Each quotation accounts for one MUST, so even a second copy of the same words is noticed."""
    text = " ".join(text.split())
    found = []
    for quote in (row[1] for row in CHECKED + UNSEEN if row[0] == document):
        if quote.count("MUST") != 1 or quote not in text:
            found.append(f"conformance.md quotes words that are not one MUST here: {quote}")
        text = text.replace(quote, quote.replace("MUST", "must"), 1)
    for match in re.finditer("MUST", text):
        words = text[max(0, match.start() - 40) : match.end() + 60]
        found.append(f"conformance.md has no row for: {words}")
    return found


@pytest.mark.parametrize("document", DOCUMENTS)
def test_every_must_is_checked_or_has_a_reason(document):
    assert mistakes(document, (SPEC / document).read_text("utf-8")) == []


def test_a_must_that_is_added_or_removed_is_noticed():
    text = (SPEC / "game.md").read_text("utf-8")
    assert len(mistakes("game.md", text + "A client MUST wave.")) == 1
    assert len(mistakes("game.md", text + "Unknown bits MUST be ignored.")) == 1
    assert len(mistakes("game.md", text.replace("MUST be SignIn", "is SignIn"))) == 1


def test_every_row_is_about_a_real_document():
    assert {row[0] for row in CHECKED + UNSEEN} <= set(DOCUMENTS)


def test_every_checked_must_names_checks_that_can_fail_the_run():
    for _, quote, of_server, of_client in CHECKED:
        assert of_server or of_client, quote
        for cell, side in ((of_server, server), (of_client, client)):
            required = {f"`{check.name}`" for check in side.CHECKS if check.is_required}
            assert set(filter(None, cell.split(", "))) <= required, quote


def test_every_unseen_must_has_a_reason():
    assert all(reason for _, _, reason in UNSEEN)


@pytest.mark.parametrize("side", [server, client])
def test_no_two_checks_share_a_name(side):
    assert len({check.name for check in side.CHECKS}) == len(side.CHECKS)


def test_every_capability_is_audited_and_none_is_used_as_unknown():
    text = (SPEC / "game.md").read_text("utf-8").split("## 10. ")[1]
    rows = re.findall(r"^\| \d+ \| (\d+) \| (\w+) \|", text, re.MULTILINE)
    assert {(str(each.value), each.name.lower()) for each in TAGS_FROM_SERVER} == set(rows)
    assert not any(each & UNKNOWN_CAPABILITIES for each in TAGS_FROM_SERVER)


@pytest.mark.parametrize("tag", ["35", "36"], ids=["Servers", "Redirect"])
def test_the_messages_of_a_cluster_need_its_capability(tag):
    message = bytes.fromhex(tag + "01 00 c0000201 b32b")
    audit = Audit(to_client.MESSAGES, TAGS_FROM_SERVER)
    audit.see_message(message, Capability.CLUSTER)
    assert audit.first_breaches == {}
    audit.see_message(message, ~Capability.CLUSTER)
    assert "[192.0.2.1:5555]) without cluster" in audit.first_breaches[Breach.CAPABILITY]
