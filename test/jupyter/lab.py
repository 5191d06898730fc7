"""Starts JupyterLab on loopback, and headless Chromium to look at it."""

import contextlib
import json
import os
import pathlib
import secrets
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator

from playwright.sync_api import Browser, sync_playwright

START_SECONDS = 180


@contextlib.contextmanager
def server(root: pathlib.Path) -> Iterator[tuple[str, str]]:
    """Serves the notebooks under root, and yields the address and the token."""
    token = secrets.token_hex()
    _decline_news()
    command = [
        sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0",
        "--log-level=ERROR", "--expose-app-in-browser", f"--ServerApp.root_dir={root}",
        # Each of these would ask the internet for something.
        "--LabApp.news_url=", "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    with subprocess.Popen(command, env={**os.environ, "JUPYTER_TOKEN": token}) as process:
        try:
            yield _address_of(process), token
        finally:
            process.terminate()


def _decline_news() -> None:
    """Answers the question that would otherwise cover a corner of the page."""
    folder = pathlib.Path(os.environ["JUPYTER_CONFIG_DIR"]) / "lab/user-settings/@jupyterlab/apputils-extension"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "notification.jupyterlab-settings").write_text(json.dumps({"fetchNews": "false"}))


def _address_of(process: subprocess.Popen[bytes]) -> str:
    info = pathlib.Path(os.environ["JUPYTER_RUNTIME_DIR"]) / f"jpserver-{process.pid}.json"
    deadline = time.monotonic() + START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        with contextlib.suppress(FileNotFoundError, json.JSONDecodeError):
            return f"http://127.0.0.1:{json.loads(info.read_text())['port']}"
        time.sleep(0.1)
    raise RuntimeError("JupyterLab did not start")


@contextlib.contextmanager
def browser() -> Iterator[Browser]:
    """Yields a browser that can reach only this machine."""
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if program is None:
        raise RuntimeError("there is no Chromium on PATH; run test/setup.sh")
    flags = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program, args=flags) as chromium:
        yield chromium
