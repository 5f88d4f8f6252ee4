"""Dot-paths, as properties of any JSON value and any path."""

import copy

from hypothesis import given
from hypothesis import strategies as st

from mediaconform.reference.core.paths import ABSENT, read, write

NOT_INDEXES = ["a", "b", "", "-1", "+1", " 1", "1_0", "²", "١", "length", "__proto__", "__class__"]
segments = st.sampled_from([*NOT_INDEXES, "0", "1", "01", "3"])
paths = st.lists(segments, min_size=1, max_size=5).map(".".join).filter(bool)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(segments, inner, max_size=4),
    max_leaves=12,
)
bodies = st.dictionaries(segments, values, max_size=4)


def places(value, route=()):
    """Every value inside this one, with the segments that lead to it."""
    children = (
        enumerate(value) if isinstance(value, list) else value.items() if isinstance(value, dict) else ()
    )
    for key, item in children:
        yield (*route, str(key)), item
        yield from places(item, (*route, str(key)))


@given(bodies, paths, values)
def test_what_was_written_is_read_back(body, path, value):
    assert read(write(body, path, value), path) is value


@given(bodies, paths, values)
def test_writing_changes_nothing_in_place_and_gives_an_object(body, path, value):
    before = copy.deepcopy(body)

    assert isinstance(write(body, path, value), dict)
    assert body == before


@given(bodies, paths, values, values)
def test_the_later_write_wins_whole(body, path, first, second):
    assert write(write(body, path, first), path, second) == write(body, path, second)


@given(bodies)
def test_every_place_can_be_read_by_its_path(body):
    for route, item in places({"top": body}):
        assert read({"top": body}, ".".join(route)) is item


@given(bodies, st.data())
def test_writing_to_a_place_keeps_every_other(inner, data):
    body = {"top": inner}
    target, _ = data.draw(st.sampled_from(list(places(body))))

    written = write(body, ".".join(target), "new")

    for route, item in places(body):
        if any(ours != theirs for ours, theirs in zip(route, target, strict=False)):
            assert read(written, ".".join(route)) == item


@given(st.integers(0, 50), st.integers(0, 3), values)
def test_a_gap_in_an_array_is_filled_with_null(index, zeros, value):
    assert write({}, f"a.{'0' * zeros}{index}", value) == {"a": [None] * index + [value]}


@given(st.lists(values, min_size=11, max_size=12), st.sampled_from(NOT_INDEXES))
def test_only_ascii_digits_index_an_array(items, segment):
    assert read({"a": items}, f"a.{segment}") is ABSENT
    assert write({"a": items}, f"a.{segment}", 1) == {"a": {segment: 1}}


@given(values, st.text(min_size=1) | paths)
def test_any_path_reads_a_part_of_the_value_or_nothing(value, path):
    found = read(value, path)

    assert found is ABSENT or any(found is item for _, item in places(value))
    assert read(value, "") is value
