import pytest

from mediaconform.conformance.judge.evidence import Evidence
from mediaconform.conformance.judge.matching import ABSENT, differences, matches, parse_json
from mediaconform.conformance.runner.observing import Observer
from mediaconform.conformance.runner.secrets import Secrets


@pytest.mark.parametrize(
    ("expected", "fits", "does_not"),
    [
        (1, 1.0, True),
        ([{"a": False}], [{"a": False}], [{"a": 0}]),
        ({"a": None}, {"a": None}, {}),
        (2**53 + 1, 2**53 + 1, float(2**53)),
        ({"a": {"$any": True}}, {"a": None}, {}),
        ({"a": {"$absent": True}}, {}, {"a": None}),
        ({"$startsWith": "im"}, "image", "an image"),
        ({"$matches": "^a+$"}, "aa", ["aa"]),
        ({"$contains": ["a", "b"]}, "ba", "a"),
        ({"$lacks": ["a", "b"]}, "c", "cb"),
        ({"$lacks": "a"}, "", None),
        ({"$atLeast": 1, "$atMost": 2}, [0, 0], "abc"),
        ({"$atLeast": 1}, 1, True),
        ({"$oneOf": [1, {"$startsWith": "a"}]}, "ab", "1"),
        ({"$includes": {"a": 1}}, {"a": 1, "b": 2}, {"b": 2}),
        ({"$includes": [1, 3]}, [1, 2, 3], [3, 2, 1]),
        ({"$json": {"a": 1}}, '{"a": 1}', '{"a": 1}x'),
        ({"$contain": "a"}, {"$contain": "a"}, "a"),
    ],
)
def test_each_expectation_can_hold_and_can_fail(expected, fits, does_not):
    assert matches(expected, fits)
    assert not matches(expected, does_not)


@pytest.mark.parametrize("text", [b"NaN", b'{"a":1,"a":1}', b'"\xff"', b"{}{}", '"a"'.encode("utf-16")])
def test_a_request_body_must_be_strict_json(text):
    assert parse_json(text) is ABSENT


def test_long_values_are_cut_around_their_first_difference():
    found = list(differences("x" * 5000 + "right", "x" * 5000 + "wrong", "result"))

    shown = Observer(Secrets({}), {}).observe("function", 0, {}, Evidence(None, [], 0, True, {}), found)

    [problem] = shown["problems"]
    assert problem["expected"].endswith('xxright"')
    assert problem["actual"].endswith('xxwrong"')
    assert len(problem["actual"]) < 300
