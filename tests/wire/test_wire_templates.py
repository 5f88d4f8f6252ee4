"""The pure parts: whatever text a user gives stays text."""

import json
from dataclasses import FrozenInstanceError
from email.parser import BytesParser
from email.policy import HTTP
from urllib.parse import parse_qsl, unquote, urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mediaconform.reference import MediaError
from mediaconform.reference.core.style import Api
from mediaconform.reference.wire import steps
from mediaconform.reference.wire.selectors import Reading
from mediaconform.reference.wire.templates import File, Files, Scope

TRICKS = ["\r\n", '"', "../", "/", ".", "{a}", "{id}", "${KEY}", "%2F", "?", "#", "&b=", "\\", "--"]
texts = st.lists(st.sampled_from(TRICKS) | st.text(max_size=4), max_size=6).map("".join)
json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=10,
)


def body_of(step, *rest):
    return steps.body_of(steps.Step(step, "POST"), *rest)


def scope(**named):
    return Scope("image", named)


@given(json_values.filter(lambda value: value is not None))
def test_a_value_reaches_the_body_unchanged(value):
    body, _ = body_of({"json": {"x": ["{a}"]}}, scope(a=value, id="other"), {})

    assert body == json.dumps({"x": [value]}).encode()


@given(texts.filter(lambda text: text not in ("", ".", "..")))
def test_text_stays_one_segment_and_one_query_value(text):
    step = steps.Step({"path": "/v/{a}/go", "query": {"q": "{a}"}}, "GET")

    url = urlsplit(steps.url_of(step, scope(a=text), Api("http://base/", {})))

    assert [unquote(segment) for segment in url.path.split("/")] == ["", "v", text, "go"]
    assert (url.netloc, parse_qsl(url.query), url.fragment) == ("base", [("q", text)], "")


@given(texts)
def test_a_slot_with_slashes_never_climbs(text):
    if {"", ".", ".."} & set(text.split("/")):
        with pytest.raises(MediaError, match="cannot go in a path"):
            scope(a=text).path("/v/{+a}")
    else:
        assert list(map(unquote, scope(a=text).path("/v/{+a}").split("/")[2:])) == text.split("/")


@given(texts)
def test_a_header_is_the_text_or_is_refused(text):
    step = {"headers": {"X": "{a}"}}

    if all(" " <= character <= "~" or character == "\t" for character in text):
        assert steps.request_of(steps.Step(step, "POST"), scope(a=text), Api("http://base/", {})).headers == {
            "X": text
        }
    else:
        with pytest.raises(MediaError, match="header X"):
            steps.request_of(steps.Step(step, "POST"), scope(a=text), Api("http://base/", {}))


@given(name=texts.filter(lambda name: name != "f"), text=texts, content=st.binary())
def test_no_name_or_value_adds_a_part_or_a_header(name, text, content):
    files = Files([File("a.png", "image/png", content)])

    body, label = body_of({"form": [{"name": "f", "value": "{a}"}]}, scope(a=files), {name: text})

    file, field = (
        BytesParser(policy=HTTP).parsebytes(f"Content-Type: {label}\r\n\r\n".encode() + body).iter_parts()
    )
    assert file.get_payload(decode=True) == content
    assert (field.keys(), field.get_payload(decode=True)) == (["Content-Disposition"], text.encode())


def test_a_lone_surrogate_in_a_form_is_the_callers_to_mend():
    with pytest.raises(MediaError, match="not valid Unicode"):
        body_of({"form": [{"name": "f", "value": "{a}"}]}, scope(a="\ud800"), {})


def test_writing_into_a_graph_leaves_the_callers_graph_alone():
    graph = {"6": {"text": "old"}}
    step = {"json": {"g": "{graph}"}, "set": {"g.{node}.text": "{a}"}}

    body, _ = body_of(step, scope(graph=graph, node=6, a="new"), {})

    assert json.loads(body) == {"g": {"6": {"text": "new"}}}
    assert graph == {"6": {"text": "old"}}


@given(json_values, st.lists(st.sampled_from(["*", "0", "{id}", "", "/"]), max_size=4).map(".".join), texts)
def test_any_selector_on_any_reply_finds_neither_arrays_nor_nulls(reply, path, job_id):
    found = Reading(reply, job_id).all((path,))

    assert not any(value is None or isinstance(value, list) for value in found)


def test_a_step_cannot_be_changed_once_it_is_read():
    step = steps.Step({"path": "/draw"}, "POST")

    with pytest.raises(FrozenInstanceError):
        step.path = "/other"

    assert step.path == "/draw"
