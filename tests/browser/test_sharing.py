"""Secret links, on the real server. Everything stays on loopback or in a network namespace of its own."""

import re
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
import requests
from playwright.sync_api import expect
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.labelling.scripted import BRIEFLY, join
from zayan_core.labelling.setup import Draw, start_study
from zayan_core.workspace.answers import answer_log, replace_link

ROOT = Path(__file__).parents[2]
ZAYAN_APP = sys.executable, "-m", "zayan_core.cli", "app"
OWNERS_ROUTES = [
    ("GET", "/"),
    ("GET", "/results?run=1"),
    ("GET", "/labelling"),
    ("GET", "/media/0123.csv"),
    ("GET", "/_stcore/metrics"),
    ("POST", "/_stcore/agent/interact"),
    ("PUT", "/_stcore/upload_file/session/file"),
    ("DELETE", "/_stcore/upload_file/session/file"),
]


@pytest.fixture
def person(survey, dataset_of, train_run):
    return join(start_study(train_run(dataset_of(survey), **BRIEFLY), Draw(rows=12)))


@pytest.fixture(autouse=True)
def from_the_checkout(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.setenv("no_proxy", "*")


def shared(serve, *flags):
    return serve(*ZAYAN_APP, "--port={port}", "--url=http://127.0.0.1:{port}", *flags)


def signed_in(link):
    session = requests.Session()
    assert session.get(link).ok
    return session


def refusal(response):
    """The gate's sentence, or None if the request got through to Streamlit."""
    found = re.search("<h1>ZAYAN Lab</h1><p>(.*)</p>", response.text)
    assert not found or response.status_code == 403
    return found and found[1]


def pages_over_websocket(app, session=None, query="", **headers):
    """The pages that a run of /results offers; None if the websocket is refused."""
    cookies = "; ".join(f"{name}={value}" for name, value in (session.cookies.items() if session else ()))
    request = BackMsg(rerun_script={"page_name": "results", "query_string": query})
    address = f"ws://127.0.0.1:{app.port}/_stcore/stream"
    try:
        with connect(address, additional_headers={"Cookie": cookies, **headers}, proxy=None) as stream:
            stream.send(request.SerializeToString())
            while not (message := ForwardMsg.FromString(stream.recv(90))).HasField("navigation"):
                pass
            return {page.url_pathname for page in message.navigation.app_pages}
    except InvalidStatus:
        return None


def test_a_private_app_answers_only_its_own_computers_browser(serve):
    app = serve()
    for host in (f"127.0.0.1:{app.port}", "localhost:9000", "[::1]:9000"):  # as through ssh -L
        assert not refusal(requests.get(app.url, headers={"Host": host}))
    assert "results" in pages_over_websocket(app, Origin=app.url)
    rebound = [{"Host": name} for name in ("site.invalid", "localhost.site.invalid", "127.0.0.1.invalid:1")]
    proxied = [{name: "127.0.0.1"} for name in ("X-Forwarded-For", "X-Real-IP", "Forwarded", "Via")]
    for headers in rebound + proxied:
        for method, path in OWNERS_ROUTES:
            assert "--url" in refusal(requests.request(method, app.url + path, headers=headers))
    for headers in [*proxied, *({"Origin": each} for each in ("null", "http://127.0.0.1:1"))]:
        assert pages_over_websocket(app, **headers) is None
    assert f"URL: {app.url}/" in app.log.read_text()


def test_each_link_opens_what_it_should_and_no_more(serve, person, home):
    app = shared(serve)
    secret, stranger = app.link.partition("=")[2], requests.Session()
    owner, annotator = signed_in(app.link), signed_in(f"{app.url}/?annotator={person.token}")
    for method, path in OWNERS_ROUTES:
        assert not refusal(owner.request(method, app.url + path))
        for other in (stranger, annotator):
            assert "secret link" in refusal(other.request(method, app.url + path))
    assert refusal(stranger.get(f"{app.url}/media/0123.csv?annotator={person.token}"))
    for query in ("token=", "token=é", f"token={secret[:-1]}", f"token={person.token}", "annotator="):
        assert "no longer in use" in refusal(stranger.get(f"{app.url}/?{query}"))
    assert stranger.get(f"{app.url}/_stcore/health").text == "ok"

    claim = {"X-Zayan-Role": "token"}
    assert "results" in pages_over_websocket(app, owner)
    assert pages_over_websocket(app, owner, Origin="http://127.0.0.1:1") is None
    assert pages_over_websocket(app, stranger, f"annotator={person.token}", **claim) is None
    assert pages_over_websocket(app, annotator, **claim) == {""}
    replace_link(person.id)
    assert pages_over_websocket(app, annotator) is None
    assert "no longer in use" in refusal(annotator.get(f"{app.url}/?annotator={person.token}"))

    answer = requests.get(f"{app.url}/results?token={secret}&run=1", allow_redirects=False)
    assert answer.headers["location"] == "./results?run=1"
    assert "HttpOnly" in answer.headers["set-cookie"]
    assert (home / "owner-secret").stat().st_mode & 0o077 == 0
    app.kill()
    assert not refusal(owner.get(shared(serve).url))
    assert refusal(owner.get(shared(serve, "--new-link").url))


def test_another_asgi_server_always_asks_for_the_link(serve):
    app = serve(sys.executable, "-m", "uvicorn", "app:app", "--port={port}", "--no-access-log")
    assert refusal(requests.get(app.url))
    assert pages_over_websocket(app) is None
    assert "results" in pages_over_websocket(app, signed_in(app.url + app.link))


# The namespace has no route out. Its one other address is from the range that is kept for documentation.
IN_A_NAMESPACE = """
import re, subprocess, sys, requests
subprocess.run("ip link set lo up && ip address add 192.0.2.7/32 dev lo", shell=True, check=True)
with subprocess.Popen(sys.argv[1:], stdout=subprocess.PIPE, text=True) as app:
    try:
        link = next(line for line in app.stdout if "token=" in line).strip()
        owner, urls = requests.Session(), ["http://127.0.0.1:8501/results", "http://192.0.2.7:8501/results"]
        print(link, *(requests.get(url).status_code for url in urls))
        print(owner.get(f"{urls[1]}?{link.partition('?')[2]}").status_code)
    finally:
        app.kill()
"""


@pytest.mark.parametrize(
    "command",
    [
        (*ZAYAN_APP, "--host=0.0.0.0"),
        ("env", "STREAMLIT_SERVER_ADDRESS=::", sys.executable, "-m", "streamlit", "run", ROOT / "app.py"),
    ],
    ids=["zayan", "streamlit"],
)
def test_listening_beyond_loopback_requires_the_link_everywhere(command):
    if not shutil.which("ip") or subprocess.run("unshare -rn true", shell=True).returncode:
        pytest.skip("needs unshare, ip, and the right to make a network namespace")
    run = ["unshare", "-rn", sys.executable, "-c", IN_A_NAMESPACE, *command]
    link, *statuses = subprocess.check_output(run, text=True, timeout=120).split()
    assert statuses == ["403", "403", "200"]
    assert link.startswith(f"http://{socket.gethostname()}:8501/?token=")


def label_then_lose_the_link(tab, owners_link, person):
    """The owner's and an annotator's journey, in browsers that share nothing."""
    owner, annotator = (tab.context.browser.new_page(ignore_https_errors=True) for _ in range(2))
    home, _, secret = owners_link.partition("?token=")
    owner.goto(f"{home}labelling?token={secret}")
    link = owner.get_by_role("link", name="Open").get_attribute("href", timeout=90_000)
    assert link == f"{home}?annotator={person.token}"
    assert secret not in owner.url + owner.content() + owner.evaluate("document.cookie")

    annotator.goto(link)
    expect(annotator.get_by_text("Row 1 of 12")).to_be_visible()
    annotator.keyboard.press("1")
    expect(owner.get_by_text("1 of 12")).to_be_visible()
    owner.get_by_role("button", name="Delete").click()
    with owner.expect_download() as download:
        owner.get_by_role("button", name="Download the answers").click()
    assert "Script A" in download.value.path().read_text()
    assert annotator.request.get(download.value.url).status == 403

    owner.keyboard.press("Escape")
    owner.get_by_role("button", name="link_off").locator("visible=true").click()
    owner.get_by_role("button", name="Replace the link").click()
    expect(annotator.get_by_text("no longer in use")).to_be_visible()
    expect(annotator.get_by_text("of 12")).to_have_count(0)
    annotator.keyboard.press("2")
    annotator.reload()
    expect(annotator.get_by_text("no longer in use")).to_be_visible()
    assert len(answer_log(person.study)) == 1
    return owner


def test_an_open_tab_loses_a_revoked_link(serve, tab, person):
    label_then_lose_the_link(tab, shared(serve).link, person)


@pytest.fixture
def nginx(tmp_path):
    """Start nginx with the configuration that the docs give."""
    if not (program := shutil.which("nginx") or shutil.which("/usr/sbin/nginx")):
        pytest.skip("needs nginx")
    keys = "-newkey rsa:2048 -nodes -subj /CN=localhost -keyout key.pem -out certificate.pem"
    subprocess.run(["openssl", "req", "-x509", *keys.split()], cwd=tmp_path, check=True, capture_output=True)
    started = []

    def start(port, path, app):
        server = re.search("```nginx\n(.*?)```", (ROOT / "docs/sharing.md").read_text("utf-8"), re.DOTALL)[1]
        changes = {"443": f"127.0.0.1:{port}", "8501": app.port, "/etc/ssl/lab": tmp_path}
        changes["location / "] = f"location {path}/ "
        server = re.sub("|".join(changes), lambda found: str(changes[found[0]]), server)
        folders = [
            f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        ]
        main = "daemon off; master_process off; pid nginx.pid; events {}"
        (tmp_path / "nginx.conf").write_text(
            f"{main} http {{ access_log off; {' '.join(folders)} {server} }}"
        )
        started.append(subprocess.Popen([program, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]))
        while not (tmp_path / "nginx.pid").exists():
            assert started[-1].poll() is None
            time.sleep(0.05)

    yield start
    for process in started:
        process.terminate()
        process.wait()


def test_behind_nginx_with_https(serve, tab, person, nginx, survey, tmp_path):
    path = "/zayan"  # all that works under a path also does at the root
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    app = serve(*ZAYAN_APP, "--port={port}", f"--url=https://127.0.0.1:{port}{path}")
    nginx(port, path, app)
    assert refusal(requests.get(app.url))
    owner = label_then_lose_the_link(tab, app.link, person)
    assert all(cookie["secure"] for cookie in owner.context.cookies() if "zayan" in cookie["name"])
    survey[:111].to_csv(tmp_path / "through.csv", index=False)
    owner.goto(f"https://127.0.0.1:{port}{path}/data")
    owner.get_by_role("button", name="Add a table").click()
    owner.get_by_test_id("stPopoverBody").locator("input[type=file]").set_input_files(
        tmp_path / "through.csv"
    )
    expect(owner.get_by_text("of 111 rows")).to_be_visible()


@pytest.mark.parametrize("flag", ["--url=lab.example.org", "--url=https://lab:port"])
def test_a_mistyped_address_is_one_sentence(flag):
    done = subprocess.run([*ZAYAN_APP, flag], capture_output=True, text=True, timeout=60)
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
