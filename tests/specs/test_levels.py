import re

from harness_kit import ROOT

from mediaconform.conformance.authoring.case_rules import SPECS
from mediaconform.conformance.casefile.loading import load_cases
from mediaconform.specs.requirements import requirements


def test_every_rule_has_a_level_which_is_no_part_of_its_text():
    written = [
        found
        for spec in SPECS.glob("*.md")
        for found in re.findall(r"^- \*\*([A-Z]+-\d+)\*\* (\S+)", spec.read_text("utf-8"), re.MULTILINE)
    ]
    assert dict(written) == {rule.id: f"({rule.level})" for rule in requirements().values()}
    assert not [rule.id for rule in requirements().values() if rule.text.startswith(("(must", "(should"))]


def test_the_page_on_upstream_has_each_should_of_core_and_true_levels():
    page = (ROOT / "docs/beyond-upstream.md").read_text("utf-8")
    core = {rule.id: rule.level for rule in requirements().values() if rule.capability == "core"}
    rows = re.findall(r"^\| ([A-Z]+-\d+) \| (\w+) \|", page, re.MULTILINE)

    assert sorted(rows) == sorted({*rows, *((id, level) for id, level in core.items() if level == "should")})
    assert [row for row in rows if row not in core.items()] == []


def test_each_rule_is_cited_by_a_case_of_its_level():
    """Otherwise a port could break a must and only be warned."""
    known = requirements()
    pinned = {
        id
        for case in load_cases()
        for id in case.requirements
        if known[id].level == known[case.requirements[0]].level
    }

    assert [rule.id for rule in known.values() if rule.capability and rule.id not in pinned] == []
