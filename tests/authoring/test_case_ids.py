import hashlib
from collections import Counter

import pytest

from mediaconform.conformance.casefile.loading import load_cases

FILES_WITH_NO_TOPIC = ("boundaries", "edges", "odd-endings")


@pytest.fixture(scope="module")
def cases():
    return load_cases()


def test_cases_are_filed_by_topic(cases):
    assert [case.id for case in cases if case.id.split("/")[1] in FILES_WITH_NO_TOPIC] == []


def test_no_id_leads_to_two_cases(cases):
    counts = Counter(id for case in cases for id in (case.id, *case.former_ids))
    assert [id for id, count in counts.items() if count > 1] == []


def test_every_released_id_of_a_moved_case_still_leads_to_a_case(cases):
    """Baselines name these ids. The digest is that of the sorted ids in those files at commit 6738247."""
    former = sorted(id for case in cases for id in case.former_ids if id.split("/")[1] in FILES_WITH_NO_TOPIC)
    digest = hashlib.sha256("\n".join(former).encode()).hexdigest()
    assert (len(former), digest) == (174, "b34a459a25ae216f0525c4cb432733d2efb387e4c51253836291dbf260ce0cb1")
