"""A throwaway certificate authority. Only a program that is given its variables trusts it."""

import ssl
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

# OpenSSL and what is built on it, Go and httpx; then requests, curl, Node and Bun, and Deno.
_TRUST_VARIABLES = (
    "SSL_CERT_FILE",
    "REQUESTS_CA_BUNDLE",
    "CURL_CA_BUNDLE",
    "NODE_EXTRA_CA_CERTS",
    "DENO_CERT",
)


@dataclass(frozen=True)
class Authority:
    server_context: ssl.SSLContext
    certificate_file: str

    @property
    def environment(self) -> dict[str, str]:
        return dict.fromkeys(_TRUST_VARIABLES, self.certificate_file)


def new_authority(host_names: Iterable[str] = ()) -> tuple[ssl.SSLContext, str]:
    """A server's context for loopback and those hosts, and the certificate by which a client can trust it."""
    import trustme  # it loads a whole cryptography library, which plain HTTP does not need

    authority = trustme.CA(organization_name="mediaconform")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1", "127.0.0.2", "localhost", *host_names).configure_cert(context)
    return context, authority.cert_pem.bytes().decode()


@contextmanager
def throwaway_authority() -> Iterator[Authority]:
    context, certificate = new_authority()
    with tempfile.NamedTemporaryFile("w", prefix="mediaconform-", suffix=".pem") as file:
        file.write(certificate)
        file.flush()
        yield Authority(context, file.name)
