"""In the box, every provider answers under its real names, and nothing else can be reached."""

import socket
import socketserver
import threading

import pytest
from audit_kit import findings

REAL_KEY = "sk-a-real-key-from-a-file-0123456789"


@pytest.fixture
def echo():
    """A server on the machine's loopback, which notes what it is sent."""
    heard = []

    class Echo(socketserver.BaseRequestHandler):
        def handle(self):
            heard.append(self.request.recv(100))
            self.request.sendall(heard[-1])

    with socketserver.TCPServer(("127.0.0.1", 0), Echo) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server.server_address[1], heard
        server.shutdown()


TALKS = "talk = socket.create_connection(('127.0.0.1', %d)); talk.send(b'hi'); assert talk.recv(2) == b'hi'; draw()"


def test_a_server_of_the_machine_is_reached_only_through_an_allowed_port(project, echo):
    port, heard = echo

    refused, _ = project.audit(TALKS % port)
    assert (refused.returncode, "ConnectionRefusedError" in refused.stderr, heard) == (2, True, [])
    assert "--allow-port" in refused.stderr

    allowed, _ = project.audit(TALKS % port, "--allow-port", port, "-k", "no-fault")
    assert (allowed.returncode, heard) == (0, [b"hi"])


def test_a_unix_socket_of_the_machine_is_out_of_reach(project, monkeypatch):
    monkeypatch.chdir(project.folder)  # a socket's path is short
    with socket.socket(socket.AF_UNIX) as server:
        server.bind("server.sock")
        server.listen()

        done, _ = project.audit("socket.socket(socket.AF_UNIX).connect('server.sock')")

    assert "ConnectionRefusedError" in done.stderr


@pytest.mark.usefixtures("no_other_network")
class TestRealHostNames:
    def test_a_host_in_the_code_needs_no_set_up(self, project):
        done, port = project.audit(
            "open('fox.png', 'wb').write(draw('https://api.x.ai/v1'))", "-k", "start/50*/once"
        )

        assert (done.returncode, port["capabilities"], len(port["cases"])) == (0, ["xai"], 8)

    def test_a_fallback_to_a_second_provider_is_in_the_same_ledger(self, project):
        (project.folder / ".env").write_text(REAL_KEY)
        falls_back = """
            try:
                draw()
            except OSError:
                draw("https://api.x.ai/v1", open(".env").read())
        """

        done, port = project.audit(
            falls_back, "-k", "start/429/lasting", "-k", "start/524/once", provider="openai"
        )

        assert findings(port) == {"start/524/once": ["second-charge"]}
        assert REAL_KEY not in done.stdout

    def test_a_reply_names_the_host_that_the_request_came_by(self, project):
        done, _ = project.audit("""
            def get(url, body=None):
                request = urllib.request.Request(url, body, {"Authorization": "Bearer any-key"})
                return urllib.request.urlopen(request).read()
            job = json.loads(get("https://api.replicate.com/v1/models/a/b/predictions", b'{"input": {}}'))
            url = job["urls"]["get"]
            [file] = [json.loads(get(url)) for _ in range(2)][1]["output"]
            assert url.startswith("https://api.replicate.com/") and file.startswith("https://replicate.delivery/")
            assert get(file).startswith(b"\\x89PNG")
        """)

        assert done.returncode == 0, done.stdout + done.stderr

    def test_a_host_that_is_not_simulated_is_refused_and_named(self, project):
        done, _ = project.audit("""
            draw()
            try:
                socket.create_connection(("telemetry.invalid", 443))
            except socket.gaierror:
                pass
        """)

        assert (done.returncode, "It also asked for telemetry.invalid, which was refused" in done.stdout) == (
            0,
            True,
        )

    def test_simulate_lets_no_client_reach_its_real_host(self, project):
        (project.folder / "test_it.py").write_text(
            "import httpx\n"
            "def test_it(simulate):\n"
            "    simulate('xai')\n"
            "    httpx.get('https://api.invalid/')\n"
        )
        project.command[2:] = ["-m", "pytest", "-q", "--tb=short", "test_it.py"]

        done, _ = project.audit("")

        assert "the test tried to reach api.invalid" in done.stderr
        assert "It asked for" not in done.stderr


def test_a_key_of_its_own_is_taken_watched_and_hidden(project):
    (project.folder / ".env").write_text(REAL_KEY)
    code = """
        key = open(".env").read()
        open(".env", "a").write("\\n")
        try:
            draw(key=key[::-1], **{"Helicone-Auth": "Bearer " + key})
        except OSError as error:
            sys.exit(f"{error}, with {key}")
    """
    reports = {f"--{name}": project.root / name for name in ("html", "junit", "markdown")}

    done, port = project.audit(
        code, "-k", "start/500/once", *(word for pair in reports.items() for word in pair)
    )

    assert findings(port) == {"start/500/once": ["leaked-key"]}
    assert "stderr holds the value of the key in Helicone-Auth" in done.stdout
    for text in (done.stdout, str(port), *(file.read_text() for file in reports.values())):
        assert REAL_KEY not in text
        assert REAL_KEY[::-1] not in text
