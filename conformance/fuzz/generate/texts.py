"""Text from a provider: at the length where it is cut and, with `safety`, holding secrets and media."""

import json
from collections.abc import Sequence
from urllib.parse import quote

from . import values
from .picking import Picker

_CUT = 1000


def echo(pick: Picker, secrets: Sequence[str]) -> str:
    """One of the secrets, spelled in one of the ways in which it must be found."""
    secret = pick.one(secrets)
    at = pick.one((0, 3, 7, len(secret) - 1)) % len(secret)
    escapes = (form.format(ord(secret[at])) for form in ("%{:02X}", "%{:02x}", "\\u{:04x}", "\\u{:04X}"))
    spellings = (
        secret,
        secret * 2,
        quote(secret, safe=""),
        json.dumps(secret)[1:-1].replace("/", "\\/"),
        "".join(f"%{ord(character):02x}" for character in secret),
        "".join(f"\\u{ord(character):04X}" for character in secret),
        *(secret[:at] + escape + secret[at + 1 :] for escape in escapes),
        secret.swapcase(),
    )
    pick.about("REDACT-1")
    return pick.one(spellings, "REDACT-2")


def tainted(pick: Picker, text: str, secrets: Sequence[str], share: float = 0.25) -> str:
    return text + (pick.maybe(share, lambda: "-" + echo(pick, secrets)) or "") if secrets else text


def prose(pick: Picker, secrets: Sequence[str], *, may_be_cut: bool) -> str:
    """An error's body, a job's reason or an envelope's message."""

    def piece() -> str:
        if secrets and pick.chance(0.5):
            return echo(pick, secrets)
        if pick.has("safety") and pick.chance(0.5, "REDACT-3"):
            return _media(pick, secrets)
        return pick.one(("no", *values.TEXTS[:-2], '{"error": "no"}'))

    text = " ".join(pick.some(0.35, 3, piece, least=1))
    if pick.chance(0.3, "RESP-2"):
        overshoot = pick.one((0, 1, -1, 2, 1500) if may_be_cut else (0, -1))
        # Either the end of the text, or its start, lies at the cut.
        length = _CUT - 4 if may_be_cut and pick.chance(0.3) else _CUT + overshoot - len(text)
        text = pick.one((".", "😀", "é", " ")) * length + text
    return text


def _media(pick: Picker, secrets: Sequence[str]) -> str:
    if pick.chance(0.35):
        start = pick.one(("data:image/png;base64,", ";base64,", "data:;BASE64,", "base64,"))
        return start + pick.one(("QUJD", "a+b/cQ==", "a\\/b_c-d.e", "Q", ""))
    start = pick.one(("Aa1", "Aa1+/\\_-=", "Aa", "A1", "a1", "Zz9", "Aa0.Aa0", "Aa1é"))
    run = start.ljust(pick.one((256, 255, 257, 600)), start[pick.one((0, 1))])
    return run[:200] + pick.one(secrets) + run[200:] if secrets and pick.chance(0.2, "REDACT-4") else run
