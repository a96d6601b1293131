import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from grbz_infer import InputError
from train.fetch import fetch
from train.sources import Source

TABLE = b"recno,z\n1,2.0\n"


class Publisher(BaseHTTPRequestHandler):
    released = threading.Event()

    def do_GET(self):
        body = b"<html>Maintenance</html>" if self.path == "/page" else TABLE
        self.send_response(404 if self.path == "/gone" else 200)
        self.send_header("Content-Length", str(len(body) + 50 * (self.path in ("/cut", "/stall"))))
        self.end_headers()
        self.wfile.write(body)
        if self.path == "/stall":
            self.released.wait(5)

    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="module")
def source():
    with ThreadingHTTPServer(("127.0.0.1", 0), Publisher) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        yield lambda name: Source(f"tables/{name}.csv", f"{address}/{name}", b"recno")
        Publisher.released.set()
        server.shutdown()


@pytest.mark.parametrize(
    ("name", "message"),
    [("gone", "404"), ("cut", "closed after"), ("stall", "timed out"), ("page", "something other")],
)
def test_a_failure_leaves_no_file_and_stops_no_other(source, tmp_path, name, message):
    with pytest.raises(InputError, match=message):
        fetch([source(name), source("good")], tmp_path, timeout=0.5)
    assert [(p.name, p.read_bytes()) for p in (tmp_path / "tables").iterdir()] == [
        ("good.csv", TABLE)
    ]


def test_a_file_that_is_there_is_kept_unless_refreshed(source, tmp_path):
    (tmp_path / "tables").mkdir()
    (path := tmp_path / "tables" / "good.csv").write_text("mine")
    fetch([source("good")], tmp_path)
    assert path.read_text() == "mine"
    fetch([source("good")], tmp_path, refresh=True)
    assert path.read_bytes() == TABLE
