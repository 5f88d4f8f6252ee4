from email.utils import formatdate

from hypothesis import given
from hypothesis import strategies as st

from mediaconform.reference.core.errors import HttpStatusError
from mediaconform.reference.recovery.faults import retry_after_ms

moments = st.integers(10**9, 4 * 10**9)
date_words = [
    "Tue,",
    "01",
    "31",
    "Feb",
    "2030",
    "0",
    "9" * 30,
    "00:00:31",
    "25:61",
    "1.2.3.4",
    "GMT",
    "+9999",
    "-",
    ",",
]
almost_dates = st.lists(st.sampled_from(date_words), max_size=8).map(" ".join)


def asked_ms(headers, now):
    return retry_after_ms(HttpStatusError(429, headers, "", ""), now)


@given(moments, moments, st.integers(0, 10**6))
def test_a_date_counts_from_the_providers_clock_whatever_ours_says(theirs, ours, seconds):
    headers = {
        "Date": formatdate(theirs, usegmt=True),
        "Retry-After": formatdate(theirs + seconds, usegmt=True),
    }

    assert asked_ms(headers, ours) == seconds * 1000


@given(moments, st.integers(0, 999))
def test_without_a_date_the_wait_is_exact_to_the_millisecond(second, ms):
    assert asked_ms({"Retry-After": formatdate(second + 1, usegmt=True)}, second + ms / 1000) == 1000 - ms


@given(st.text() | almost_dates, st.text() | almost_dates)
def test_any_headers_give_a_number(retry_after, date):
    assert asked_ms({"Retry-After": retry_after, "Date": date}, 2e9) > float("-inf")
