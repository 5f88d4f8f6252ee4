import json
import logging
import string
import traceback
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st
from layer_kit import KEY, job_style, served

from mediaconform.fake_server import FakeServer
from mediaconform.reference import Host, MediaError, create_media
from mediaconform.reference.core.host import Clock
from mediaconform.reference.safety.redaction import Redactor, without_media

# No *, which would be found in *** itself. The text around is in other letters, so its fate is known.
secrets = st.text(sorted(set(string.printable[:95] + "\t") - {"*"}), min_size=1, max_size=24)
surroundings = st.text("é\n…🦊", min_size=1)
base64_text = st.text(string.ascii_letters + string.digits + "+/", min_size=1)


def spellings(character):
    code = ord(character)
    return [character, json.dumps(character)[1:-1], f"%{code:02x}", f"%{code:02X}", f"\\u{code:04X}"]


@given(secrets, surroundings, surroundings, st.data())
def test_a_secret_is_replaced_however_each_character_is_spelled(secret, before, after, data):
    echoed = "".join(data.draw(st.sampled_from(spellings(character))) for character in secret)

    assert Redactor([secret]).text(before + echoed + after) == f"{before}***{after}"


@given(st.lists(secrets, min_size=1, max_size=4), st.data())
def test_no_secret_is_left_in_any_mix_of_secrets_and_their_parts(keys, data):
    parts = st.sampled_from([*keys, *(key[:3] for key in keys), *(key[3:] for key in keys)]) | st.text()

    redacted = Redactor(keys).text("".join(data.draw(st.lists(parts))))

    assert not [key for key in keys if key in redacted]


@given(secrets, secrets)
def test_the_longer_of_two_secrets_goes_whole(start, rest):
    assert Redactor([start, start + rest]).text(start + rest) == "***"


@given(st.text())
def test_text_without_the_secret_is_unchanged(text):
    assert Redactor([KEY]).text(text) == text


@given(surroundings, base64_text, surroundings)
def test_the_payload_of_a_data_uri_is_left_out(before, payload, after):
    assert (
        without_media(f"{before}data:a/b;base64,{payload}{after}")
        == f"{before}data:a/b;base64,[base64]{after}"
    )


@given(base64_text, base64_text, base64_text)
def test_no_key_can_spoil_inline_media(before, key, after):
    assert Redactor([key]).url(f"data:;base64,{before}{key}{after}").endswith(f",{before}{key}{after}")


ECHOES = {
    "body": {"status": 401, "rawBody": f"bad key {KEY}"},
    "header": {"status": 401, "headers": {"WWW-Authenticate": f'Bearer token="{KEY}"'}},
    "location": {"status": 302, "headers": {"Location": f"/login?key={quote(KEY, safe='')}"}},
    "malformed location": {"status": 302, "headers": {"Location": f"http://[::1/{KEY}"}},
    "malformed header": {"headers": {f"bad key {KEY}": "1"}},
    "broken JSON": {"rawBody": f'{{"key": "{KEY}'},
}


class NoWaits(Clock):
    """A poll that fails is tried again for 90 s."""

    async def sleep(self, ms):
        pass


@pytest.mark.parametrize("reply", ECHOES.values(), ids=ECHOES)
async def test_an_echoed_key_is_in_no_log_traceback_or_repr(reply, caplog):
    caplog.set_level(logging.DEBUG)
    async with FakeServer() as fake:
        fake.load({"script": [{"body": {"id": "j1"}}, reply]})
        media = create_media(job_style(fake.origins["server"]), Host(clock=NoWaits(), env={"KEY": KEY}))
        with pytest.raises(MediaError) as failure:
            await media.image("fox")

    error = failure.value
    with_locals = traceback.TracebackException.from_exception(error, capture_locals=True)
    del with_locals.stack[0]  # this test's own frame
    shown = repr([error, vars(error), media, media.host, media.tools(), *with_locals.format()])
    assert (error.__cause__, error.__context__) == (None, None)
    assert "receive_response_headers" in caplog.text
    assert KEY[-10:] not in caplog.text + shown


async def test_a_files_bytes_are_not_quoted_in_a_transport_error(tmp_path):
    garbage = {"headers": {"Ab3+" * 5000 + " ": "1"}}
    job = [{"body": {"id": "j1"}}, {"body": {"state": "ok", "url": "{server}/file"}}]
    async with FakeServer() as fake:
        fake.load({"script": [*job, garbage]})
        with pytest.raises(MediaError, match=r"\[base64\]") as failure:
            await served(fake.origins["server"]).image("fox", output_dir=tmp_path)

    assert "Ab3+" not in failure.value.message


@pytest.mark.parametrize("key", ["1", "null", "test"])
def test_a_short_key_is_hidden_in_unread_items_and_their_json_is_spared(key):
    item = {"index": 1, "seed": None, "note": "\test"}
    result = {"files": [], "status": "ok", "unread": [{**item, key: [f"http://a/?k={key}"]}]}

    assert Redactor([key]).result(result)["unread"] == [{**item, "***": ["http://a/?k=***"]}]
