"""Mistakes that only a Python caller can make, origins that the harness lacks, and odd replies."""

import asyncio
import gzip
import ssl

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from layer_kit import finished_job, job_style, mocked

from mediaconform.reference import MediaError, create_media
from mediaconform.reference.core.http import origin_of
from mediaconform.reference.safety.credentials import TrustedOrigins


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("outputdir", "out"),
        ("output_dir", ""),
        ("output_dir", b"out"),
        ("max_response_bytes", True),
        ("max_download_bytes", float("nan")),
        ("provider_options", ["a"]),
        ("provider_options", {1: 2}),
        ("allow_private_origins", ["localhost:8188"]),
        ("allow_private_origins", ["http://[::1"]),
        ("allow_private_origins", [None]),
        ("input_dirs", "/photos"),
    ],
)
async def test_a_bad_option_is_named_before_anything_is_sent(name, value):
    media, requests = mocked({})

    with pytest.raises(MediaError, match=name) as refusal:
        await media.image("fox", **{name: value})

    assert (refusal.value.code, requests) == ("invalid_argument", [])


@pytest.mark.parametrize(
    "args",
    [
        None,
        ["fox"],
        {"prompt": "fox", 1: 2},
        *({"prompt": "fox", "extra": x} for x in (b"", {1}, [float("inf")])),
    ],
)
async def test_arguments_that_are_not_json_are_refused(args):
    media, requests = mocked({})

    with pytest.raises(MediaError) as refusal:
        await media.generate("image", args)

    assert (refusal.value.code, requests) == ("invalid_argument", [])


@pytest.mark.parametrize(
    "patch",
    [
        *({"baseUrl": url} for url in ("http://a:-1", "http://a:65536", "http://[::1", "http://xn--")),
        *({"authOrigins": [url]} for url in ("http://1.2.3.999", "http://[:::]", "http://a:99999")),
    ],
)
def test_an_origin_that_does_not_parse_is_refused_at_load(patch):
    with pytest.raises(MediaError, match=next(iter(patch))) as refusal:
        create_media(job_style(**patch))

    assert refusal.value.code == "invalid_style"


@pytest.mark.parametrize(
    ("url", "trusted"),
    [
        ("https://api.test/other", True),
        ("https://API.test:443", True),
        ("http://api.test", False),
        ("https://api.test:8443", False),
        ("https://eu.api.test", False),
        ("https://api.test@other.test", False),
        ("https://a.files.test", True),
        ("https://a.b.files.test", True),
        ("https://files.test", False),
        ("https://myfiles.test", False),
        ("https://a.files.test.other.test", False),
        ("http://a.files.test", False),
    ],
)
def test_scheme_host_and_port_all_count_in_an_origin(url, trusted):
    assert (origin_of(url) in TrustedOrigins(["https://api.test/v1", "https://*.files.test"])) == trusted


def gzipped(status, body):
    return httpx.Response(status, headers={"Content-Encoding": "gzip"}, stream=httpx.ByteStream(body))


async def test_an_empty_body_labelled_gzip_keeps_its_status():
    media, _ = mocked(gzipped(429, b""))

    with pytest.raises(MediaError, match="HTTP 429") as failure:
        await media.image("fox")

    assert failure.value.transient


async def test_gzip_members_can_follow_one_another():
    media, _ = mocked(gzipped(200, gzip.compress(b'{"id":') + gzip.compress(b'"j1"}')), finished_job("a")[1])

    assert (await media.image("fox"))["jobId"] == "j1"


async def test_a_line_break_after_gzip_does_not_lose_the_job():
    media, _ = mocked(gzipped(200, gzip.compress(b'{"id": "j1"}') + b"\r\n"), finished_job("a")[1])

    assert (await media.image("fox"))["jobId"] == "j1"


async def test_a_tls_fault_in_a_poll_passes():
    accepted, done = finished_job("a")
    media, _ = mocked(accepted, ssl.SSLError("bad record mac"), done)

    assert (await media.image("fox"))["status"] == "ok"


async def test_a_number_with_a_vast_exponent_does_not_lose_the_job():
    media, _ = mocked(b'{"id": "j1", "cost": 0e%b}' % (b"9" * 25), finished_job("a")[1])

    assert (await media.image("fox"))["status"] == "ok"


numbers = st.from_regex(r"-?[0-9]{1,400}(\.[0-9]{1,20})?(e-?[0-9]{1,9})?", fullmatch=True)


@given(numbers | st.sampled_from(['"\\ud800"', '"\\u0000"', "9" * 5000]) | st.text())
def test_any_job_id_gives_a_result_or_an_error_that_owns_the_charge(spelled):
    media, _ = mocked(f'{{"id": {spelled}}}'.encode(), finished_job("a")[1])
    try:
        assert asyncio.run(media.image("fox"))["status"] == "ok"
    except MediaError as error:
        assert error.may_be_charged
