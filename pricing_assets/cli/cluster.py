"""A cluster on this machine: Postgres, Redis and Celery workers for Dagster's run launcher."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pricing_assets.cli.services import HOST, Services, is_listening
from pricing_assets.defs.instance import instance_settings, temporary_settings
from pricing_assets.errors import UserError
from pricing_assets.home import Home


def start_cluster(stack: ExitStack, home: Home, workers: int) -> Services:
    """The queue and the run history last as long as `stack`; the tables are the home's own."""
    _require_extra()
    folder = Path(stack.enter_context(TemporaryDirectory(prefix="pricing-cluster-")))
    services = stack.enter_context(Services(home.private / "logs"))
    database, broker = _start_postgres(services, folder), _start_redis(services, folder)
    settings = {
        "storage": {"postgres": {"postgres_url": database}},
        "run_launcher": {
            "module": "dagster_celery.launcher",
            "class": "CeleryRunLauncher",
            "config": {"broker": broker, "backend": broker},
        },
        "concurrency": {"runs": {"max_concurrent_runs": workers}},
    }
    stack.enter_context(temporary_settings(home, settings))
    return services


def worker_command(home: Home, name: str) -> list[str]:
    """Also points this process's environment, which the worker inherits, at the broker."""
    _require_extra()
    launcher = instance_settings(home).get("run_launcher", {}).get("config", {})
    if "broker" not in launcher:
        raise UserError(f"{home.root / 'dagster.yaml'} names no Celery run launcher and broker.")
    # In the environment, unlike on the command line, other users cannot read the password.
    os.environ["CELERY_BROKER_URL"] = _resolved(launcher["broker"])
    os.environ["CELERY_RESULT_BACKEND"] = _resolved(launcher.get("backend", launcher["broker"]))
    return [
        *(sys.executable, "-m", "celery", "--app", "dagster_celery.app", "worker"),
        *("--hostname", f"{name}@%h", "--concurrency", "1", "--disable-prefetch"),
        *("--max-tasks-per-child", "1"),  # gives each run's memory back
    ]


def _resolved(value: str | dict[str, str]) -> str:
    """A text in `dagster.yaml`, which may also be given as `{env: NAME}`."""
    if isinstance(value, str):
        return value
    if (name := value.get("env", "")) not in os.environ:
        raise UserError(f"dagster.yaml names the environment variable {name}, which is not set.")
    return os.environ[name]


def _require_extra() -> None:
    if not find_spec("dagster_celery"):
        raise UserError('Workers need the cluster extra: pip install ".[cluster]" in the checkout.')


def _start_postgres(services: Services, folder: Path) -> str:
    port, password, data = _free_port(), secrets.token_hex(16), folder / "postgres"
    password_file = folder / "password"
    password_file.write_text(password)
    options: dict[str, Any] = {"cwd": folder}
    if os.geteuid() == 0:  # Postgres refuses to run as root
        options["user"] = "nobody"
        shutil.chown(folder, "nobody")
    setup = ["--pgdata", str(data), "--username=dagster", "--auth=scram-sha-256", "--encoding=UTF8"]
    subprocess.run(
        [_program("initdb"), *setup, "--no-sync", "--pwfile", password_file],
        check=True,
        stdout=subprocess.DEVNULL,
        **options,
    )
    address = ["-h", HOST, "-p", str(port)]
    services.start(
        "postgres", [_program("postgres"), "-D", str(data), "-k", "", *address], **options
    )
    probe = [_program("pg_isready"), "--quiet", *address]
    services.wait_until("postgres", lambda: subprocess.run(probe).returncode == 0)
    return f"postgresql+psycopg2://dagster:{password}@{HOST}:{port}/postgres"


def _start_redis(services: Services, folder: Path) -> str:
    port, password, settings = _free_port(), secrets.token_hex(16), folder / "redis.conf"
    settings.write_text(f'bind {HOST}\nport {port}\nrequirepass {password}\nsave ""\n')
    services.start("redis", [_program("redis-server"), str(settings)], cwd=folder)
    services.wait_until("redis", lambda: is_listening(port))
    return f"redis://:{password}@{HOST}:{port}/0"


def _program(name: str) -> str:
    # Debian keeps Postgres's server programs off the PATH.
    folders = [*os.get_exec_path(), *map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin")))]
    if found := shutil.which(name, path=os.pathsep.join(folders)):
        return found
    raise UserError(f"{name} is not installed. On Debian: apt-get install postgresql redis-server")


def _free_port() -> int:
    with socket.create_server((HOST, 0)) as server:
        return int(server.getsockname()[1])
