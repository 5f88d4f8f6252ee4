from . import faults


def test_the_docs_show_what_happens_today():
    """After a change of SDK or style, run: tox exec -e sdks -- python -m tests.sdks.faults"""
    assert faults.measured_page() == faults.PAGE.read_text("utf-8")
