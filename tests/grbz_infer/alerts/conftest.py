import json
import os
import queue
import signal
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

PATIENCE = 60  # seconds, reached only when a test fails

_HOST = """
import sys, confluent_kafka
host = confluent_kafka.Producer({"test.mock.num.brokers": 1, "log_level": 0})
(broker,) = host.list_topics(timeout=30).brokers.values()
print(f"{broker.host}:{broker.port}", flush=True)
sys.stdin.read()
"""


class Broker:
    """librdkafka's mock broker on loopback, in a process of its own so that it can be frozen."""

    def __init__(self, kafka):
        self._process = subprocess.Popen(
            [sys.executable, "-c", _HOST], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        self.address = self._process.stdout.readline().strip()
        assert self.address.startswith("127.0.0.1:")
        self._kafka = kafka
        self._settings = {"bootstrap.servers": self.address, "log_level": 0}
        self._producer = kafka.Producer(self._settings)

    def send(self, *messages, topic="gcn.circulars"):
        for message in messages:
            self._producer.produce(topic, message, partition=0)
        assert self._producer.flush(PATIENCE) == 0

    def expire(self):
        """Push out all that was sent, as the mock keeps 5 MB. Returns the oldest offset left."""
        for _ in range(7):
            self.send(b" " * 900_000)
        consumer = self._kafka.Consumer(self._settings | {"group.id": "watermarks"})
        partition = self._kafka.TopicPartition("gcn.circulars", 0)
        oldest, _ = consumer.get_watermark_offsets(partition, PATIENCE)
        consumer.close()
        return oldest

    def committed(self, group):
        consumer = self._kafka.Consumer(self._settings | {"group.id": group})
        (partition,) = consumer.committed(
            [self._kafka.TopicPartition("gcn.circulars", 0)], PATIENCE
        )
        consumer.close()
        return max(partition.offset, 0)

    def freeze(self):
        self._process.send_signal(signal.SIGSTOP)

    def thaw(self):
        self._process.send_signal(signal.SIGCONT)

    def close(self):
        self._process.kill()
        self._process.communicate()


class Running:
    """A process whose output is read as it comes."""

    def __init__(self, arguments, **options):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        self.process = subprocess.Popen(list(map(str, arguments)), text=True, **(pipes | options))
        self._lines, self._log = queue.Queue(), []
        self._readers = [
            threading.Thread(target=lambda s=stream, k=keep: [k(line) for line in s or ()])
            for stream, keep in (
                (self.process.stdout, self._lines.put),
                (self.process.stderr, self._log.append),
            )
        ]
        for reader in self._readers:
            reader.start()

    @property
    def log(self):
        return "".join(self._log)

    def read(self, count):
        try:
            return [json.loads(self._lines.get(timeout=PATIENCE)) for _ in range(count)]
        except queue.Empty:
            pytest.fail(f"no line came; the log has:\n{self.log}")

    def unread(self):
        return self.read(self._lines.qsize())

    def end(self, signal_number=None):
        if signal_number:
            self.process.send_signal(signal_number)
        code = self.process.wait(PATIENCE)
        for reader in self._readers:
            reader.join()
        return code


class Chat(ThreadingHTTPServer):
    """A service on loopback that takes JSON. It answers with `status`, once `gate` is open."""

    secret = "s3cr3tT0ken"

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Post)
        self.status, self.gate, self.tries, self.taken = 200, threading.Event(), [], []
        self.gate.set()
        self.url = f"json://me:{self.secret}@127.0.0.1:{self.server_port}/hooks/{self.secret}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    @property
    def titles(self):
        return [each["title"] for each in self.taken]


class _Post(BaseHTTPRequestHandler):
    def do_POST(self):
        status = self.server.status
        self.server.tries.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        if status == 200:
            self.server.taken.append(self.server.tries[-1])
        self.server.gate.wait(PATIENCE)
        self.send_response(status)
        self.end_headers()
        self.wfile.write(self.path.encode())  # as a server that quotes the address in its error

    def log_message(self, *_):
        pass


@pytest.fixture
def chats():
    """Starts such services."""
    pytest.importorskip("apprise")
    started = []
    yield lambda: started.append(Chat()) or started[-1]
    for each in started:
        each.gate.set()
        each.shutdown()
        each.server_close()


@pytest.fixture
def broker():
    pytest.importorskip("gcn_kafka")
    started = Broker(pytest.importorskip("confluent_kafka"))
    yield started
    started.close()


@pytest.fixture
def start(tmp_path):
    """Starts a process that sees none of the user's GCN settings, and ends it after the test."""
    started = []

    def run(*arguments, env=None, **options):
        inherited = {name: text for name, text in os.environ.items() if not name.startswith("GCN_")}
        inherited.pop("PYTHONUNBUFFERED", None)
        env = inherited | {"XDG_STATE_HOME": str(tmp_path / "state")} | (env or {})
        started.append(Running(arguments, env=env, cwd=tmp_path, **options))
        return started[-1]

    yield run
    for running in started:
        running.end(signal.SIGKILL)


@pytest.fixture(scope="session")
def wait_until():
    def wait(condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline, "the condition never came to hold"
            time.sleep(0.02)

    return wait
