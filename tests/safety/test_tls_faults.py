"""Faults of TLS, which the cases cannot play."""

import socket
import ssl
import threading

import pytest
import trustme
from layer_kit import FOX, KEY, served

from mediaconform.fake_server import ThreadedFakeServer
from mediaconform.reference import Host, MediaError, create_media, load_style
from mediaconform.reference.core.http import tls_for


@pytest.fixture
def authority(tmp_path):
    made = trustme.CA()
    made.cert_pem.write_to_path(tmp_path / "ca.pem")
    tls_for.cache_clear()
    yield made
    tls_for.cache_clear()


@pytest.fixture
def half_a_picture(authority):
    """The origin of a server that sends it with no length, and hangs up with no close_notify."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)

    def serve():
        try:
            with context.wrap_socket(listener.accept()[0], server_side=True) as connection:
                request = b""
                while not request.endswith(b"}"):
                    request += connection.recv(4096) or b"}"
                connection.sendall(b"HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n" + FOX[:50])
        except OSError:
            return

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        yield f"https://127.0.0.1:{listener.getsockname()[1]}"


def failure(origin):
    with pytest.raises(MediaError) as caught:
        served(origin).generate_blocking("image", {"prompt": "a fox"})
    return caught.value.code, caught.value.transient, caught.value.may_be_charged


def test_an_untrusted_certificate_is_not_transient(half_a_picture):
    assert failure(half_a_picture) == ("transport", False, False)


def test_https_to_a_plain_server_is_not_transient():
    with ThreadedFakeServer() as fake:
        assert failure(fake.origins["server"].replace("http:", "https:")) == ("transport", False, False)


def test_a_missing_file_of_authorities_costs_nothing(half_a_picture, monkeypatch, tmp_path):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "missing.pem"))

    assert failure(half_a_picture) == ("transport", False, False)


def test_a_body_cut_without_close_notify_is_not_saved(half_a_picture, monkeypatch, tmp_path):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    style = load_style("tensorscale") | {"baseUrl": half_a_picture}
    media = create_media(style, Host(env={"TENSORSCALE_API_KEY": KEY}), output_dir=tmp_path / "out")

    with pytest.raises(MediaError, match="cut short"):
        media.generate_blocking("image", {"prompt": "a fox"})
    assert list((tmp_path / "out").iterdir()) == []
