"""Install the wheel away from the checkout, then ask it a question and fetch its web page.

The new environment borrows this one's dependencies. The models are fetched first, and from then on the hub's
address leads to a server here that must hear nothing.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import threading
import urllib.request
import venv
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PACKAGE = ROOT / "src/comboqa"
SETTLED, UNCOVERED = "When did the Lyon plant open?", "When did the Madrid plant open?"


def output(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True).strip()


def install(wheel: Path, folder: Path) -> Path:
    """Gives the folder of the installed package."""
    venv.create(folder, symlinks=True)
    python = folder / "bin/python"
    output(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", "--no-index", wheel)
    packages = Path(output(python, "-c", "import sysconfig; print(sysconfig.get_path('purelib'))"))
    # A folder named in a .pth file has its own .pth files passed over, so the checkout stays off the path.
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    imported = Path(output(python, "-c", "import comboqa; print(comboqa.__file__)")).parent
    assert imported == packages / "comboqa", f"comboqa is imported from {imported}"
    return imported


def files_in(package: Path) -> dict[str, bytes]:
    files = (path for path in package.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return {str(path.relative_to(package)): path.read_bytes() for path in files}


def check_files(installed: Path) -> None:
    ours, theirs = files_in(PACKAGE), files_in(installed)
    differing = [name for name in ours | theirs if ours.get(name) != theirs.get(name)]
    assert not differing, f"The wheel and the checkout differ in {differing}"
    (licence,) = installed.parent.glob("comboqa-*.dist-info/licenses/LICENSE")
    assert licence.read_bytes() == (ROOT / "LICENSE").read_bytes()


@contextmanager
def without_the_hub() -> Iterator[None]:
    heard = []

    class Hub(BaseHTTPRequestHandler):
        # Having no do_GET or the like, it refuses every request and logs it.
        def log_request(self, *status: object) -> None:
            heard.append(self.requestline)

    with HTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        os.environ |= {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "no_proxy": "127.0.0.1"}
        yield
        hub.shutdown()
    assert not heard, f"After the first run, the hub was asked for {heard}"


def fetch(url: str, body: object = None) -> bytes:
    data = None if body is None else json.dumps(body).encode()
    request = urllib.request.Request(url, data, {"Content-Type": "application/json"})
    with urllib.request.urlopen(request) as reply:
        return bytes(reply.read())


def check_server(comboqa: Path) -> None:
    with subprocess.Popen([comboqa, "serve", "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            (address,) = re.findall(r"http://\S+", server.stdout.readline())
            static = files_in(PACKAGE / "server/static")
            assert fetch(address) == static["index.html"]
            for name, content in static.items():
                assert fetch(f"{address}/static/{name}") == content, name
            # This one needs the language model, which the first question did not.
            record = json.loads(fetch(f"{address}/ask", {"question": UNCOVERED}))
            assert (record["answer"], record["generation"]) == (None, "used"), record
        finally:
            server.terminate()


def main(wheel: Path) -> None:
    with tempfile.TemporaryDirectory() as away:
        os.chdir(away)
        os.environ.pop("PYTHONPATH", None)
        check_files(install(wheel, Path.cwd() / "environment"))
        comboqa = Path.cwd() / "environment/bin/comboqa"
        shutil.copytree(ROOT / "examples", "documents")
        record = json.loads(output(comboqa, "ask", SETTLED, "documents", "--json"))
        assert (record["answer"], record["citations"][0]["source"]) == ("2019", "documents/history.txt"), (
            record
        )
        with without_the_hub():
            check_server(comboqa)
    print(f"{wheel.name} answers and serves its page, outside the checkout and offline.")  # noqa: T201


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
