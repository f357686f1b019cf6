"""Telling someone, once, that a run failed, that a break opened or that the home is broken.

Each message has an id, which is noted when the webhook accepts it. Until then it is sent again.
"""

import json
import time
from collections.abc import Container, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path

import dagster as dg
from filelock import FileLock

from pricing_assets.defs import history, tags
from pricing_assets.defs.automation import automation_settings
from pricing_assets.defs.chats import Message, body_for
from pricing_assets.errors import UserError
from pricing_assets.home import Home
from pricing_assets.inputs.files import replace_text
from pricing_assets.pipeline.fingerprints import digest
from pricing_assets.pipeline.project import Project
from pricing_assets.pipeline.subject import Subject
from pricing_assets.warehouse.builds import overrides_behind

_TIMEOUT_SECONDS = 10
_SECONDS_A_TICK = 30  # Dagster gives a sensor a minute
_FAILURES_MATTER_FOR = timedelta(days=7)
_IDS_ARE_KEPT_FOR = timedelta(days=365)
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 60, 6 * 3600


@dataclass
class _Outbox:
    """What `webhook.json` keeps between ticks."""

    url: str | None = None
    sent: dict[str, float] = field(default_factory=dict)
    """When each message was accepted."""
    paused: dict[str, tuple[float, float]] = field(default_factory=dict)
    """For each message that got a 4xx: when, and the seconds to wait."""

    def is_due(self, key: str) -> bool:
        return key not in self.sent and sum(self.paused.get(key, ())) <= time.time()

    def pause(self, key: str, at_least: float) -> None:
        _, last = self.paused.get(key, (0, 0))
        seconds = min(max(2 * last, _FIRST_PAUSE_SECONDS, at_least), _LONGEST_PAUSE_SECONDS)
        self.paused[key] = (time.time(), seconds)

    def keep_only(self, current: Container[str]) -> None:
        oldest = time.time() - _IDS_ARE_KEPT_FOR.total_seconds()
        self.sent = {key: at for key, at in self.sent.items() if key in current or at > oldest}
        self.paused = {key: pause for key, pause in self.paused.items() if key in current}


def sensor_of(subjects: Sequence[Subject], fault: str | None) -> dg.SensorDefinition:
    @dg.sensor(
        minimum_interval_seconds=10,
        default_status=dg.DefaultSensorStatus.RUNNING,
        description="Reports failed runs and open breaks to the `webhook_url` of pricing.toml.",
    )
    def report_failures(context: dg.SensorEvaluationContext) -> dg.SkipReason:
        n_sent = deliver(context.instance, Project(Home.find(), subjects), fault)
        if fault:
            raise UserError(fault)  # a red tick shows it in the UI
        return dg.SkipReason(f"Sent {n_sent} messages." if n_sent else "Nothing to send.")

    return report_failures


def deliver(instance: dg.DagsterInstance, project: Project, fault: str | None = None) -> int:
    """Send what is due, and return how many messages were taken. `fault` is that of assets.py."""
    home = project.home
    file = home.private / "webhook.json"
    with FileLock(file.with_suffix(".lock")):
        outbox = _Outbox(**json.loads(file.read_bytes() or "{}")) if file.exists() else _Outbox()
        try:
            url, messages = automation_settings(project).webhook_url, []
        except UserError as error:  # the last address that could be read still hears of it
            url = outbox.url
            messages = [_broken(home.settings_file, "Nothing is being refreshed: ", str(error))]
        if url != outbox.url:
            outbox.url, outbox.paused = url, {}
            replace_text(file, json.dumps(asdict(outbox)))
        if not url:
            return 0
        if fault and home.own_assets.exists():
            messages.append(_broken(home.own_assets, "", fault))
        messages += [*_failures(instance, project, outbox.sent), *_open_breaks(project)]
        outbox.keep_only({message["id"] for message in messages})

        deadline, n_before = time.monotonic() + _SECONDS_A_TICK, len(outbox.sent)
        problems: list[str] = []
        for message in messages:
            if outbox.is_due(message["id"]) and time.monotonic() < deadline:
                problems += filter(None, [_post(url, message, messages, outbox)])
                replace_text(file, json.dumps(asdict(outbox)))
    if problems:
        raise UserError(f"The webhook {problems[0]}. {len(problems)} messages will be sent again.")
    return len(outbox.sent) - n_before


def _post(url: str, message: Message, others: Sequence[Message], outbox: _Outbox) -> str | None:
    """What went wrong, if anything, in words that leave out the address: it holds a secret."""
    import requests

    body = body_for(url, message)
    try:
        answer = requests.post(url, json=body, timeout=_TIMEOUT_SECONDS, allow_redirects=False)
    except (requests.RequestException, ValueError) as error:
        return f"could not be reached ({type(error).__name__})"
    if 200 <= answer.status_code < 300:
        outbox.sent[message["id"]] = time.time()
        return None
    if 400 <= answer.status_code < 500:
        asked = answer.headers.get("Retry-After", "")
        # Too many requests concerns every message. Another refusal may be of this one alone.
        for each in others if answer.status_code == 429 else [message]:
            outbox.pause(each["id"], float(asked) if asked.isdecimal() else 0)
    return f"answered {answer.status_code}"


def _message(key: str, text: str, partition: str | None, reason: str, **more: str) -> Message:
    fields = {"id": key, "text": text, "partition": partition, "reason": reason, "run_id": None}
    return fields | more


def _broken(file: Path, lead: str, reason: str) -> Message:
    # The time tells a mistake that is made a second time from one that was never mended.
    key = digest(reason, file.stat().st_mtime_ns)
    return _message(f"settings-{key}", lead + reason, None, reason)


def _failures(
    instance: dg.DagsterInstance, project: Project, sent: Container[str]
) -> Iterator[Message]:
    since = datetime.now(UTC) - _FAILURES_MATTER_FOR
    recent = dg.RunsFilter(statuses=[dg.DagsterRunStatus.FAILURE], updated_after=since)
    for run in reversed(instance.get_runs(recent)):
        subject = history.subject_of(run, project.subjects)
        if subject and run.run_id not in sent:
            name, reason = (
                run.tags.get(tags.PARTITION),
                history.failure_reason(instance, run.run_id),
            )
            text = f"{subject.partition(name) if name else run.job_name} failed: {reason}"
            yield _message(run.run_id, text, name, reason, run_id=run.run_id)


def _open_breaks(project: Project) -> Iterator[Message]:
    for subject in project.subjects:
        if subject.alerts is None:
            continue
        with project.warehouse.reading() as connection:
            rows = connection.execute(
                f"SELECT {subject.partition_column}, alert_id::VARCHAR, message "
                f"FROM store.main.{subject.alerts.name} WHERE is_open ORDER BY ALL"
            ).fetchall()
        for name, alert_id, text in rows:
            if not overrides_behind(project.builds(subject, name), [subject.alerts.name]):
                key, where = f"break-{digest(name, alert_id)}", subject.partition(name)
                yield _message(key, f"{where}: {text}", name, text, alert_id=alert_id)
