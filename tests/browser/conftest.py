import os
import re
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from zayan_core.workspace.jobs import ask_to_stop
from zayan_core.workspace.runs import list_runs

ROOT = Path(__file__).parents[2]
PATIENCE = int(os.environ.get("ZAYAN_TEST_PATIENCE", 90_000))  # milliseconds


class App:
    """The real server, on a free port of this computer."""

    def __init__(self, command, **options):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.command, self.options = [str(part).format(port=self.port) for part in command], options
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = Path(options["cwd"]) / f"app-{self.port}.log"
        self.start()

    def start(self):
        options = self.options | {
            "env": os.environ | {"STREAMLIT_SERVER_HEADLESS": "true"} | self.options.get("env", {})
        }
        with self.log.open("w") as log:
            self.process = subprocess.Popen(self.command, stdout=log, **options)
        deadline = time.monotonic() + PATIENCE / 1000
        while not self.answers("127.0.0.1"):
            assert self.process.poll() is None and time.monotonic() < deadline, "the app did not start"
            time.sleep(0.1)

    @property
    def link(self):
        """The owner's link, as a shared app prints it."""
        deadline = time.monotonic() + PATIENCE / 1000
        while not (found := re.search(r"\S*\?token=\S+", self.log.read_text())):
            assert time.monotonic() < deadline, "the app printed no link"
            time.sleep(0.1)
        return found[0]

    def answers(self, address):
        with socket.socket() as probe:
            probe.settimeout(2)
            return probe.connect_ex((address, self.port)) == 0

    def kill(self):
        self.process.kill()
        self.process.wait()


@pytest.fixture
def serve(home):
    started = []

    def start(*command, **options):
        checkout = sys.executable, "-m", "streamlit", "run", ROOT / "app.py", "--server.port={port}"
        started.append(App(command or checkout, **{"cwd": home.parent} | options))
        return started[-1]

    yield start
    for app in started:
        app.kill()
    for run in list_runs().values():
        if run.active:
            ask_to_stop(run.job.id)


@pytest.fixture
def tab():
    """A page in Chromium. The test fails if it asks any other computer for anything."""
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    if not chromium:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Chromium on the PATH, or in $CHROMIUM")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page(
            viewport={"width": 1366, "height": 1000}
        )
        page.set_default_timeout(PATIENCE)
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        yield page
        assert not [url for url in requests if not re.match(r"https?://127\.0\.0\.1:|blob:|data:", url)]
