"""What the encoder writes, an independent decoder reads back."""

import math
import random
import tracemalloc

import png
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mediaconform.reference.binary import MediaInfo, encode_png, insert_text, validate
from mediaconform.reference.core.errors import MediaError

BLOCK = 65_535
RED = encode_png(1, 1, b"\xff\0\0")


def check_round_trip(width, height, alpha, seed):
    pixels = random.Random(seed).randbytes(width * height * (4 if alpha else 3))
    file = encode_png(width, height, pixels, alpha=alpha)

    read_width, read_height, rows, info = png.Reader(bytes=file).read()
    assert (read_width, read_height, info["alpha"], b"".join(rows)) == (width, height, alpha, pixels)
    assert validate(file) == MediaInfo("image/png", width, height)
    scanlines = len(pixels) + height
    assert len(file) == scanlines + 5 * math.ceil(scanlines / BLOCK) + 63


def shapes_with_scanlines_of(total):
    return [
        (width, total // line, alpha)
        for alpha in (False, True)
        for width in range(1, 16_385)
        if total % (line := 1 + width * (4 if alpha else 3)) == 0 and total // line <= 16_384
    ]


@given(st.integers(1, 40), st.integers(1, 40), st.booleans(), st.integers())
def test_small_images_round_trip(width, height, alpha, seed):
    check_round_trip(width, height, alpha, seed)


@given(st.integers(8, 16_384), st.integers(1, 3), st.integers(0, 1), st.booleans(), st.integers())
def test_images_that_end_within_a_row_of_a_block_edge_round_trip(width, blocks, extra_rows, alpha, seed):
    rows_that_fit = blocks * BLOCK // (1 + width * (4 if alpha else 3))
    check_round_trip(width, max(1, rows_that_fit + extra_rows), alpha, seed)


@pytest.mark.parametrize("total", [BLOCK - 1, BLOCK, BLOCK + 1, 2 * BLOCK - 1, 2 * BLOCK, 3 * BLOCK + 1])
def test_every_shape_that_ends_within_a_byte_of_a_block_edge_round_trips(total):
    shapes = shapes_with_scanlines_of(total)
    assert shapes
    for shape in shapes:
        check_round_trip(*shape, seed=total)


def test_the_image_is_not_held_twice():
    pixels = bytes(1024 * 1024 * 3)
    tracemalloc.start()
    try:
        encode_png(1024, 1024, pixels)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 1.5 * len(pixels)


words = st.text(st.characters(min_codepoint=0x21, max_codepoint=0x7E) | st.just("é"), min_size=1, max_size=19)
keywords = st.lists(words, min_size=1, max_size=4).map(" ".join)


@given(keywords, st.text(st.characters(min_codepoint=1, max_codepoint=0xFF)))
def test_text_comes_after_the_header_and_changes_no_other_chunk(keyword, text):
    header, added, *rest = png.Reader(bytes=insert_text(RED, keyword, text)).chunks()

    assert added == (b"tEXt", keyword.encode("latin-1") + b"\0" + text.encode("latin-1"))
    assert [header, *rest] == list(png.Reader(bytes=RED).chunks())


def test_text_beyond_latin_1_is_refused_with_the_character_named():
    with pytest.raises(MediaError, match=r"U\+1F98A") as refusal:
        insert_text(RED, "prompt", "a 🦊")
    assert refusal.value.code == "invalid_argument"


def test_a_wrong_amount_of_pixels_is_refused_with_both_amounts():
    with pytest.raises(MediaError, match="2x2 RGB needs 12 bytes of pixels, not 16"):
        encode_png(2, 2, bytes(16))
