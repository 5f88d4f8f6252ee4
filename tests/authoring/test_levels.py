import re

from mediaconform.conformance.authoring.case_rules import SPECS
from mediaconform.specs.requirements import requirements


def test_every_rule_has_a_level_which_is_no_part_of_its_text():
    written = [
        found
        for spec in SPECS.glob("*.md")
        for found in re.findall(r"^- \*\*([A-Z]+-\d+)\*\* (\S+)", spec.read_text("utf-8"), re.MULTILINE)
    ]
    assert dict(written) == {rule.id: f"({rule.level})" for rule in requirements().values()}
    assert not [rule.id for rule in requirements().values() if rule.text.startswith(("(must", "(should"))]
