"""The two ways in which a webhook is signed. The keys are fixed, since a client may keep them between tests."""

import base64
import hashlib
import hmac
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

_TRUE_KEY = hashlib.sha256(b"the simulated provider").digest()
_FORGERS_KEY = hashlib.sha256(b"a stranger").digest()
SECRET = "whsec_" + base64.b64encode(_TRUE_KEY).decode()


def sign(scheme: str, text: str, *, forged: bool) -> str:
    return _SCHEMES[scheme](_FORGERS_KEY if forged else _TRUE_KEY, text.encode())


def public_key() -> str:
    """As the `x` of a JSON Web Key."""
    return base64.urlsafe_b64encode(_key_pair(_TRUE_KEY).public_key().public_bytes_raw()).decode().rstrip("=")


def _key_pair(key: bytes) -> "Ed25519PrivateKey":
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey  # slow to import

    return Ed25519PrivateKey.from_private_bytes(key)


_SCHEMES: Mapping[str, Callable[[bytes, bytes], str]] = {
    "hmac-sha256": lambda key, data: base64.b64encode(hmac.digest(key, data, "sha256")).decode(),
    "ed25519": lambda key, data: _key_pair(key).sign(data).hex(),
}
