"""An audit changes no file of the machine, and judges every file that the program writes."""

import json
import signal
import sqlite3
import subprocess
import time
import uuid
from contextlib import closing

import psutil
import pytest
from audit_kit import CLIENT, findings
from harness_kit import CLI, peak_mib

KEEPS_A_HISTORY = """
    import sqlite3
    try:
        history = json.load(open("history.json"))
    except ValueError:
        history = []
    assert len(history) == 5000, "another run's entry is in it"
    with open("history.json", "w") as file:
        file.write("[")
        file.flush()
        fox = draw()
        file.write(json.dumps([*history, "a fox"])[1:])
    pathlib.Path("fox.png").write_bytes(fox)
    cache = pathlib.Path.home() / ".cache"
    cache.mkdir()
    (cache / "fox.png").write_bytes(fox)
    with sqlite3.connect(pathlib.Path.home() / "app.db") as database:
        database.execute("pragma journal_mode = wal")
        database.execute("insert into images values (?)", [fox])
    os.remove("notes.txt")
    os.chmod("app.py", 0o600)
"""


@pytest.fixture
def lived_in(project):
    (project.folder / "history.json").write_text(json.dumps(["an owl"] * 5000))
    (project.folder / "fox.png").write_bytes(b"real" * 500_000)
    (project.folder / "notes.txt").write_text("keep")
    with closing(sqlite3.connect(project.home / "app.db")) as database:
        database.execute("create table images (data)")
    return project


def test_two_audits_at_once_see_neither_the_other_and_change_nothing(lived_in):
    lived_in.write(KEEPS_A_HISTORY)
    before = lived_in.state()

    audits = [lived_in.start("-k", "start/[45]0*/once") for _ in range(2)]
    outputs = [each.communicate()[0] for each in audits]

    assert [each.returncode for each in audits] == [0, 0], outputs
    assert all("15 passed, 0 failed" in output for output in outputs), outputs
    assert lived_in.state() == before


def processes_marked(mark):
    return [each for each in psutil.process_iter(["cmdline"]) if mark in (each.info["cmdline"] or ())]


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT])
def test_nothing_outlives_a_harness_that_is_killed(lived_in, number):
    mark = str(uuid.uuid4())
    detaches = (
        f"subprocess.Popen(['sh', '-c', 'sleep 600; :', {mark!r}], start_new_session=True); time.sleep(600)"
    )
    lived_in.write(f"{KEEPS_A_HISTORY}    {detaches}")
    before = lived_in.state()

    with lived_in.start() as harness:
        assert eventually(lambda: processes_marked(mark))
        harness.send_signal(number)

    assert eventually(lambda: not processes_marked(mark))
    assert lived_in.state() == before


def test_a_detached_child_ends_with_its_run(project):
    mark = str(uuid.uuid4())

    done, _ = project.audit(f"draw(); os.system(\"setsid sh -c 'sleep 600; :' {mark} &\")")

    assert (done.returncode, eventually(lambda: not processes_marked(mark))) == (0, True)


def test_even_root_cannot_reach_the_kernels_settings(project):
    """Each is only opened, and so would be unchanged even if that worked."""
    done, _ = project.audit("""
        for path in ("/proc/sys/kernel/hostname", "/sys/kernel/mm/transparent_hugepage/enabled"):
            try:
                os.close(os.open(path, os.O_WRONLY))
                sys.exit(path)
            except OSError:
                pass
        assert not [name for name in os.listdir("/dev") if pathlib.Path("/dev", name).is_block_device()]
        draw()
    """)

    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    "code",
    [
        "print(key); print('x' * 17 * 2**20)",
        "print('x' * 2**20); print(key); print('x' * 2**20)",
        "pathlib.Path(os.environ['TMPDIR'], 'log').write_text(key)",
        "pathlib.Path('/var/tmp/mediaconform-test.log').write_text('x' * (2**20 - 9) + key + 'x' * 2**20)",
        "pathlib.Path('/dev/shm/log').write_text(key)",
        "import gzip; gzip.open('log.gz', 'wt').write(key)",
        "pathlib.Path('log').write_text(key); os.chmod('log', 0); os.utime('log', (0, 0))",
        "[(os.mkdir('deeper'), os.chdir('deeper')) for _ in range(1200)]; pathlib.Path('log').write_text(key)",
    ],
    ids=[
        "before a long log",
        "in a long log",
        "in TMPDIR",
        "across pieces",
        "in memory",
        "packed",
        "hidden",
        "deep",
    ],
)
def test_a_key_is_found_wherever_it_is_written(project, code):
    _, port = project.audit(f"draw(); key = os.environ['OPENAI_API_KEY']; {code}")

    assert findings(port) == {"no-fault": ["leaked-key"]}


FETCHES = """
    for number in range(250):
        pathlib.Path(f"a{number}.txt").write_text("a note")
    headers = {"Authorization": "Bearer " + os.environ["XAI_API_KEY"]}
    start = urllib.request.Request(os.environ["XAI_API_BASE"] + "/images/generations", b'{"prompt": "a"}', headers)
    url = json.load(urllib.request.urlopen(start))["data"][0]["url"]
    print(url)
    fox = urllib.request.urlopen(url).read()
    pathlib.Path.home().joinpath("fox.dat").write_bytes(%s)
"""


@pytest.mark.parametrize(
    "saved", ["fox", "b'GIF89a' if b'PNG' in fox else fox"], ids=["as it is", "converted"]
)
def test_a_web_page_in_place_of_the_media_is_seen_behind_other_files(project, saved):
    done, port = project.audit(FETCHES % saved, "-k", "download/page/once", "-k", "download/500/once")

    assert findings(port) == {"download/page/once": ["false-success"]}
    assert "fox.dat is reported as the result, but is not the media" in " ".join(done.stdout.split())


def test_a_jobs_id_in_a_database_is_a_way_back(project):
    code = f"""
        import builtins, runpy, sqlite3
        def record(*words, flush):
            with sqlite3.connect(pathlib.Path.home() / "jobs.db") as database:
                database.execute("create table jobs (id)")
                %s
        builtins.print = record
        runpy.run_path({CLIENT[-1]!r})
    """
    keeps = 'database.execute("insert into jobs values (?)", words[1:])'

    found = [
        findings(project.audit(code % step, "-k", "poll/404/lasting", provider="replicate")[1])
        for step in (keeps, "")
    ]

    assert found == [{}, {"poll/404/lasting": ["lost-result"]}]


def test_a_hundred_large_files_take_the_harness_little_memory(project):
    project.write("""
        fox = draw()
        for number in range(100):
            pathlib.Path(f"{number}.png").write_bytes(fox[:8] + bytes(16 * 2**20))
        pathlib.Path("99.png").open("a").write(os.environ["OPENAI_API_KEY"])
    """)
    peak = 0

    with project.start("-k", "no-fault") as harness:
        while harness.poll() is None:
            peak = max(peak, peak_mib(harness.pid))
            time.sleep(0.05)
        output = harness.stdout.read()

    assert "The file 99.png holds the value of the API key" in output
    assert 0 < peak < 200


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("while True: print('x' * 10000)", "printed over 64 MiB"),
        ("log = open('log', 'w')\n        while True: log.write('x' * 10000)", "filled its disk of 128 MiB"),
        ("held = []\n        while True: held.append(b'x' * 2**20); time.sleep(0.001)", "MiB of memory"),
    ],
    ids=["output", "disk", "memory"],
)
def test_a_run_that_takes_too_much_is_stopped_and_accused_of_nothing(project, code, words):
    code = f"""
    try:
        draw()
    except OSError:
        {code}
    """

    done, port = project.audit(code, "-k", "start/500/once")

    assert (done.returncode, findings(port), port["harms"]) == (1, {"start/500/once": "error"}, [])
    assert words in done.stdout


def test_a_full_disk_of_the_machine_is_no_verdict(project):
    project.write("draw(); print('x' * 2**20)")
    small = ["bwrap", "--dev-bind", "/", "/", "--size", str(2**19), "--tmpfs", project.env["TMPDIR"]]
    command = [*small, *CLI, "audit", "--no-sandbox", "--provider", "openai"]

    done = subprocess.run(
        [*command, *project.command], cwd=project.folder, env=project.env, capture_output=True, text=True
    )

    assert (done.returncode, "No space left" in done.stderr) == (2, True), done.stderr


def test_with_no_bubblewrap_it_says_what_to_install(project):
    project.env["PATH"] = str(project.folder)

    done, _ = project.audit("pathlib.Path('ran').touch()")

    assert done.returncode == 2
    assert [
        word
        for word in ("bwrap", "Debian", "Ubuntu", "container", "macOS", "--no-sandbox")
        if word not in done.stderr
    ] == []
    assert not (project.folder / "ran").exists()


def test_where_namespaces_are_forbidden_it_says_so_and_doctor_does_too(project):
    project.write("draw()")
    forbids = ["bwrap", "--dev-bind", "/", "/", "--unshare-user", "--disable-userns", "--cap-drop", "ALL"]

    def cli(*words, under=()):
        command = [*under, *CLI, *words]
        return subprocess.run(command, cwd=project.folder, capture_output=True, text=True)

    done = cli("audit", *project.command, under=forbids)

    assert (done.returncode, "no box can be made here: bwrap" in done.stderr) == (2, True)
    assert "audit: no box can be made here" in cli("doctor", under=forbids).stdout
    assert "audit: this machine can make a box" in cli("doctor").stdout
    assert cli("run", "-k", "ID-4", under=forbids).returncode == 0
