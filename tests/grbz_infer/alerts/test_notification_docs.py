"""The examples in docs/reference/notifications.md.

The mock's routes, bodies, envelope and header are those of the client skyportal-py 0.3.3, whose
documentation also gives the rule of one annotation for each origin.
"""

import json
import os
import re
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from grbz_infer import Tracker
from grbz_infer.alerts.condition import DEFAULT_CONDITION, Condition
from grbz_infer.alerts.lines import as_records
from grbz_infer.readers.any_message import read_message
from tests.grbz_infer.alerts import night

PAGE = (Path(__file__).parents[3] / "docs/reference/notifications.md").read_text(encoding="utf-8")


class Portal(BaseHTTPRequestHandler):
    def answer(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "{}")
        try:
            assert self.headers["Authorization"] == "token mine"
            status, envelope = 200, {"status": "success", "data": self.act(body)}
        except (AssertionError, LookupError):
            status, envelope = 400, {"status": "error", "message": "refused", "data": {}}
        self.server.statuses.append(status)
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(envelope).encode())

    do_GET = do_POST = do_PUT = answer

    def act(self, body):
        match self.command, *self.path.split("/")[1:]:
            case "GET", "api", "source_exists", source:
                return {"source_exists": source in self.server.sources}
            case "GET", "api", "sources", source, "annotations":
                return self.server.sources[source]
            case "POST", "api", "sources", source, "annotations":
                own = self.server.sources[source]
                assert body["origin"] not in [each["origin"] for each in own]
                own.append({"id": len(own), "origin": body["origin"], "data": body["data"]})
                return {"annotation_id": len(own) - 1}
            case "PUT", "api", "sources", source, "annotations", number:
                self.server.sources[source][int(number)]["data"] = body["data"]
                return {}
        raise LookupError

    def log_message(self, *_):
        pass


@pytest.fixture
def portal():
    with HTTPServer(("127.0.0.1", 0), Portal) as server:
        theirs = {"id": 0, "origin": "gaia", "data": {"plx": 0.1}}
        server.sources, server.statuses = {"GRB310214A": [theirs]}, []
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


def test_the_recipe_keeps_one_annotation_up_to_date(portal, estimator):
    pytest.importorskip("requests")
    updates = map(Tracker(estimator).follow, map(read_message, night.WHOLE))
    lines = [line for update in updates for line in as_records(update)]
    (recipe,) = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
    url = f"http://127.0.0.1:{portal.server_port}"
    subprocess.run(
        [sys.executable, "-c", recipe],
        input="\n".join(map(json.dumps, lines)).encode(),
        env=os.environ | {"SKYPORTAL_URL": url, "SKYPORTAL_TOKEN": "mine", "no_proxy": "*"},
        check=True,
    )
    theirs, ours = portal.sources["GRB310214A"]
    assert set(portal.statuses) == {200} and theirs["data"] == {"plx": 0.1}
    assert ours["data"]["z_measured"] == 5.12
    assert ours["data"]["p_z_gt_4"] == lines[-2]["p_z_gt_4"]


def test_the_pages_conditions_are_valid():
    section = PAGE.split("\n## Conditions\n")[1].split("\n## ")[0]
    examples = re.findall(r"^\| `(.+?)` \|", section, re.MULTILINE)
    assert len(list(map(Condition, examples))) == 4


def test_the_default_is_the_one_that_the_study_chose():
    assert f"<!-- default -->\nIt is `{DEFAULT_CONDITION}`." in PAGE
