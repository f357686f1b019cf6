"""`pricing up` and `pricing worker`: keeping Dagster's processes running."""

import os
import signal
import sys
import time
from contextlib import ExitStack, suppress

from filelock import FileLock, Timeout

from pricing_assets.cli import cluster
from pricing_assets.cli.run import refresh
from pricing_assets.cli.services import HOST, Services, is_listening
from pricing_assets.cli.terminal import show, tell
from pricing_assets.defs.instance import open_instance, sync_partitions
from pricing_assets.defs.launch import LOCATION, location_of
from pricing_assets.errors import UserError
from pricing_assets.home import Home
from pricing_assets.subjects import open_project

FIRST_PAGE = "/assets?asset-selection=tag:start_here"
_CODE = ["--module-name", LOCATION, "--log-level", "warning"]


def serve(home: Home, port: int, workers: int) -> None:
    open_project(home)  # refuses a home that does not exist, before a lock file would create it
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        try:
            stack.enter_context(FileLock(home.private / "up.lock", blocking=False))
        except Timeout as error:
            raise UserError(f"`pricing up` is already running for {home.root}.") from error
        if is_listening(port):
            raise UserError(f"Port {port} is in use. Choose another with --port.")
        if workers:  # the sensor hands them whatever is stale
            services = cluster.start_cluster(stack, home, workers)
        else:
            services = stack.enter_context(Services(home.private / "logs"))
        stopped = _stopped_automation(home)
        if not workers and "input_changes" not in stopped:
            refresh(home, {}, force=False, overrides={})
        elif fault := location_of(str(home.root)).fault:
            tell(f"Warning: {fault}")
        _start_dagster(services, home, port, workers)
        state = f"these are stopped there: {', '.join(stopped)}" if stopped else "automation is on"
        show(f"The UI is at http://{HOST}:{port}{FIRST_PAGE} and {state}. Ctrl-C stops.")
        sys.stdout.flush()
        while True:
            time.sleep(5)
            for name in services.restart_ended():
                tell(f"The {name} ended and was started again.")


def work(home: Home) -> None:
    open_project(home)
    command = cluster.worker_command(home, f"worker-{os.getpid()}")
    open_instance(home).dispose()
    os.chdir(home.private)
    os.execv(command[0], command)


def _stopped_automation(home: Home) -> list[str]:
    """The sensors and schedules that someone has switched off in the UI."""
    with open_instance(home) as instance:
        states = instance.all_instigator_state()
    return sorted({state.name for state in states if not state.is_running})


def _start_dagster(services: Services, home: Home, port: int, workers: int) -> None:
    tell("Starting Dagster...")
    with open_instance(home) as instance:
        sync_partitions(instance, open_project(home))
    # The working directory keeps Python files in users' folders from being imported.
    python, folder = [sys.executable, "-m"], home.private / "logs"
    address = ["--host", HOST, "--port", str(port)]
    services.start("webserver", [*python, "dagster_webserver", *address, *_CODE], cwd=folder)
    services.wait_until("webserver", lambda: is_listening(port))
    services.start("daemon", [*python, "dagster._daemon", "run", *_CODE], cwd=folder)
    for name in (f"worker-{number + 1}" for number in range(workers)):
        services.start(name, cluster.worker_command(home, name), cwd=folder)
