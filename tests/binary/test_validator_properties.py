"""The validator agrees with Pillow, and no data makes it do anything but answer or refuse."""

import io
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from mediaconform.reference.binary import EXTENSIONS, SNIFF_BYTES, Bounds, MediaInfo, sniff, validate
from mediaconform.reference.core.errors import MediaError

ENCODINGS = {
    "png": {"format": "PNG"},
    "gif": {"format": "GIF"},
    "jpeg": {"format": "JPEG"},
    "progressive jpeg": {"format": "JPEG", "progressive": True},
    "jpeg after long metadata": {"format": "JPEG", "icc_profile": b"\xff\xc0" * 70_000},
    "lossy webp": {"format": "WEBP", "method": 0},
    "lossless webp": {"format": "WEBP", "method": 0, "lossless": True},
    "extended webp": {"format": "WEBP", "method": 0, "xmp": b"<x/>"},
}
OTHER_STARTS = [
    b"\0\0\0\x1cftypavif\0\0\0\0avifmif1miaf",
    b"\0\0\0\x18ftypisom\0\0\0\0isomiso2",
    b"\x1a\x45\xdf\xa3\x9f\x42\x82\x84webm",
    b"ID3\x04\0\0\0\0\0\x02\0\0fLaC",
    b"RIFF\xff\xff\xff\xffWAVEfmt ",
    b"\xff\xfb\x90\0",
    b"\xff\xf1\x50\x80",
    b"<?xml?><!-- a --><svg>",
]


def encoded(encoding, size=(3, 2), mode="RGB"):
    file = io.BytesIO()
    Image.new(mode, size).save(file, **ENCODINGS[encoding])
    return file.getvalue()


@cache
def good_files():
    return [*map(encoded, ENCODINGS), *OTHER_STARTS]


@st.composite
def damaged_files(draw):
    data = bytearray(draw(st.sampled_from(good_files())))
    for _ in range(draw(st.integers(0, 4))):
        start = draw(st.integers(0, 40) | st.integers(0, 200))
        data[start : start + draw(st.integers(0, 4))] = draw(st.binary(max_size=4))
    return bytes(data[: draw(st.none() | st.integers(0, 200))])


def verdict(data, *bounds):
    try:
        return validate(data, *bounds)
    except MediaError as error:
        return error.code


any_data = st.binary() | damaged_files()
sizes = st.tuples(st.integers(1, 16_383), st.integers(1, 3)).flatmap(st.permutations).map(tuple)


@pytest.mark.parametrize("encoding", ENCODINGS)
@given(size=sizes, mode=st.sampled_from(["RGB", "L"]))
def test_it_agrees_with_pillow_on_what_pillow_encodes(encoding, size, mode):
    data = encoded(encoding, size, mode)
    with Image.open(io.BytesIO(data)) as image:
        assert validate(data) == MediaInfo(image.get_format_mimetype(), *image.size)


@given(any_data)
def test_any_data_is_described_or_refused_and_sniff_says_the_same(data):
    outcome, sniffed = verdict(data), sniff(data)
    if outcome == "invalid_media":
        assert sniffed is None or sniffed.width is None
    else:
        assert outcome == sniffed
        assert outcome.mime_type in EXTENSIONS


@given(any_data, st.integers(0, 300), st.integers(0, 5), st.sets(st.sampled_from(sorted(EXTENSIONS))))
def test_what_passes_is_within_the_bounds(data, max_bytes, max_edge, types):
    outcome = verdict(data, Bounds(types, max_bytes, max_edge))
    assert (outcome == "too_large") == (len(data) > max_bytes)
    if outcome not in ("too_large", "invalid_media"):
        assert outcome.mime_type in types
        assert outcome.width is None or 1 <= outcome.width <= max_edge >= outcome.height >= 1


@given(any_data)
def test_every_kind_of_buffer_gets_the_same_verdict(data):
    assert verdict(memoryview(data)) == verdict(bytearray(data)) == verdict(data)


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_file_cut_anywhere_is_refused_or_read_rightly(encoding):
    data = memoryview(encoded(encoding))
    lengths = {*range(700), *range(max(0, len(data) - 700), len(data))}
    assert {verdict(data[:length]) for length in lengths} == {"invalid_media", validate(data)}


@pytest.mark.parametrize("index", range(len(ENCODINGS) + len(OTHER_STARTS)))
def test_the_start_of_a_long_download_gives_its_type(index):
    whole = good_files()[index] + bytes(100_000)
    assert sniff(whole[:SNIFF_BYTES]).mime_type == validate(whole).mime_type
