import gzip
import io
import json
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from grbz_infer import InputError
from train.data.archive import Archived, read_circulars
from train.data.fetch import fetch
from train.data.sources import SOURCES, DataFiles, Source

TABLE = b"recno,z\n1,2.0\n"
CIRCULARS = [Archived(1, "GRB 310102A", "z = 1.5 ± 0.1"), Archived(2.5, "GRB 310103A", "Dark.")]
RECORDS = [
    json.dumps({"circularId": number, "subject": subject, "body": body}).encode()
    for number, subject, body, _ in CIRCULARS
]


def nasas_archive():
    with tarfile.open(fileobj=(content := io.BytesIO()), mode="w:gz") as tar:
        folder = tarfile.TarInfo("archive.json")
        folder.type = tarfile.DIRTYPE
        tar.addfile(folder)
        for circular, record in zip(CIRCULARS, RECORDS, strict=True):
            member = tarfile.TarInfo(f"archive.json/{circular.number}.json")
            member.size = len(record)
            tar.addfile(member, io.BytesIO(record))
    return content.getvalue()


PAGES = {"/page": b"<html>Maintenance</html>", "/archive": nasas_archive()}


class Publisher(BaseHTTPRequestHandler):
    released = threading.Event()

    def do_GET(self):
        body = PAGES.get(self.path, TABLE)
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


def test_nasas_archive_is_fetched_and_read(source, tmp_path):
    with pytest.raises(InputError, match="something other"):
        fetch([SOURCES["circulars"]._replace(url=source("page").url)], tmp_path)
    fetch([SOURCES["circulars"]._replace(url=source("archive").url)], tmp_path)
    assert read_circulars(DataFiles(tmp_path)["circulars"]) == CIRCULARS


@pytest.mark.parametrize(
    ("name", "content"),
    [("archive.jsonl.gz", gzip.compress(b"\n".join(RECORDS))), ("a.tar.gz", PAGES["/archive"])],
    ids=["lines", "tar"],
)
def test_either_form_of_the_archive_is_read_whole_or_refused(tmp_path, name, content):
    (path := tmp_path / name).write_bytes(content)
    assert read_circulars(path) == CIRCULARS
    path.write_bytes(content[: len(content) // 2])
    with pytest.raises(InputError, match="not a whole archive"):
        read_circulars(path)
