"""A real `pricing up`, for tests of the daemon, the UI and the cluster."""

import json
import signal
import socket
import subprocess
import time
from contextlib import contextmanager
from dataclasses import dataclass
from urllib.request import Request, urlopen

import psutil

from benchmarks.commands import PRICING


def eventually(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.3)
    return result


def processes_of(home):
    """Everything that was started for a home, whoever its parent now is."""
    found = psutil.process_iter(["environ", "status"])
    return [p for p in found if (p.info["environ"] or {}).get("PRICING_HOME") == str(home)]


@dataclass
class Server:
    process: subprocess.Popen
    url: str

    def ask(self, query):
        body = json.dumps({"query": query}).encode()
        with urlopen(
            Request(f"{self.url}/graphql", body, {"Content-Type": "application/json"})
        ) as answer:
            return json.load(answer)["data"]

    def runs(self):
        """Newest first, each as its tags and its status."""
        runs = self.ask("{runsOrError {... on Runs {results {id status tags {key value}}}}}")
        return [
            {tag["key"]: tag["value"] for tag in run["tags"]}
            | {"id": run["id"], "status": run["status"]}
            for run in runs["runsOrError"]["results"]
        ]


@contextmanager
def serving(home, *options):
    """Stops with Ctrl-C, and asserts that no process is left."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [*PRICING, "up", "--home", home, "--port", str(port), *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert any("The UI is at" in line for line in process.stdout)
            yield Server(process, f"http://127.0.0.1:{port}")
        finally:
            process.send_signal(signal.SIGINT)
            process.wait(30)
    eventually(lambda: not processes_of(home), seconds=5)
