"""Long-running child processes that end when this one does, however it ends."""

import os
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from pricing_assets.errors import UserError

HOST = "127.0.0.1"

# Leads the services' process group. Its input closes when this process dies, even by kill -9.
_GUARDIAN = ["sh", "-c", "trap '' INT TERM HUP; read _; kill -KILL 0"]
_SECONDS_TO_START = 120
_SECONDS_TO_STOP = 8


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


class Services:
    def __init__(self, log_folder: Path):
        log_folder.mkdir(parents=True, exist_ok=True)
        self._log_folder = log_folder
        self._guardian = subprocess.Popen(_GUARDIAN, stdin=subprocess.PIPE, process_group=0)
        self._starters: dict[str, Callable[[], subprocess.Popen[bytes]]] = {}
        self._running: dict[str, subprocess.Popen[bytes]] = {}

    def start(self, name: str, command: Sequence[str], **options: Any) -> None:
        def launch() -> subprocess.Popen[bytes]:
            with self._log(name).open("ab") as log:
                return subprocess.Popen(
                    command,
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    process_group=self._guardian.pid,
                    **options,
                )

        self._log(name).unlink(missing_ok=True)
        self._starters[name] = launch
        self._running[name] = launch()

    def wait_until(self, name: str, is_ready: Callable[[], bool]) -> None:
        deadline = time.monotonic() + _SECONDS_TO_START
        while not is_ready():
            if self._running[name].poll() is not None or time.monotonic() > deadline:
                raise UserError(f"The {name} did not start. See {self._log(name)}.")
            time.sleep(0.1)

    def restart_ended(self) -> list[str]:
        """Start again each service that has ended, and name them."""
        ended = [name for name, process in self._running.items() if process.poll() is not None]
        self._running |= {name: self._starters[name]() for name in ended}
        return ended

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        try:
            os.killpg(self._guardian.pid, signal.SIGINT)
            deadline = time.monotonic() + _SECONDS_TO_STOP
            for process in self._running.values():
                with suppress(subprocess.TimeoutExpired):
                    process.wait(deadline - time.monotonic())
        finally:
            self._guardian.communicate()

    def _log(self, name: str) -> Path:
        return self._log_folder / f"{name}.log"
