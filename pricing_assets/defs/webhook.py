"""Telling someone, once, that a run failed, that a break opened or that the settings are broken.

Each message has an id, which is noted when the webhook accepts it. Until then it is sent again on
every tick.
"""

import html
import json
import time
from collections.abc import Container, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from itertools import takewhile
from typing import Any

import dagster as dg
from filelock import FileLock

from pricing_assets.defs import history, tags
from pricing_assets.defs.automation import automation_settings
from pricing_assets.errors import UserError
from pricing_assets.home import Home
from pricing_assets.inputs.files import replace_text
from pricing_assets.pipeline.fingerprints import digest
from pricing_assets.pipeline.project import Project
from pricing_assets.pipeline.subject import Subject

Message = dict[str, Any]

_TIMEOUT_SECONDS = 10
_SECONDS_A_TICK = 30  # Dagster gives a sensor a minute
_FAILURES_MATTER_FOR = timedelta(days=7)
_IDS_ARE_KEPT_FOR = timedelta(days=365)


def sensor_of(subjects: Sequence[Subject]) -> dg.SensorDefinition:
    @dg.sensor(
        minimum_interval_seconds=10,
        default_status=dg.DefaultSensorStatus.RUNNING,
        description="Reports failed runs and open breaks to the `webhook_url` of pricing.toml.",
    )
    def report_failures(context: dg.SensorEvaluationContext) -> dg.SkipReason:
        n_sent = deliver(context.instance, Project(Home.find(), subjects))
        return dg.SkipReason(f"Sent {n_sent} messages." if n_sent else "Nothing to send.")

    return report_failures


def deliver(instance: dg.DagsterInstance, project: Project) -> int:
    """Send what the webhook has not accepted yet, and return how many messages it took."""
    file = project.home.private / "webhook.json"
    with FileLock(file.with_suffix(".lock")):
        noted = json.loads(file.read_bytes() or "{}") if file.exists() else {}
        try:
            url, messages = automation_settings(project).webhook_url, []
        except UserError as error:  # the last address that could be read still hears of it
            url, messages = noted.get("url"), [_broken_settings(project.home, error)]
        if url:
            messages += [
                *_failures(instance, project, noted.get("sent", {})),
                *_open_breaks(project),
            ]
        current, oldest = (
            {m["id"] for m in messages},
            time.time() - _IDS_ARE_KEPT_FOR.total_seconds(),
        )
        sent = {
            key: at for key, at in noted.get("sent", {}).items() if key in current or at > oldest
        }
        if url != noted.get("url"):
            replace_text(file, json.dumps({"url": url, "sent": sent}))

        waiting = [message for message in messages if url and message["id"] not in sent]
        deadline, problems, n_before = time.monotonic() + _SECONDS_A_TICK, [], len(sent)
        for message in takewhile(lambda _: time.monotonic() < deadline, waiting):
            if problem := _post(str(url), message):
                problems.append(problem)
            else:
                sent[message["id"]] = time.time()
                replace_text(file, json.dumps({"url": url, "sent": sent}))
    if problems:
        raise UserError(f"The webhook {problems[0]}. {len(problems)} messages will be sent again.")
    return len(sent) - n_before


def _post(url: str, message: Message) -> str | None:
    """What went wrong, if anything, in words that leave out the address: it holds a secret."""
    import requests

    # Chat services read angle brackets in `text` as links and mentions.
    body = message | {"text": html.escape(message["text"], quote=False)}
    try:
        answer = requests.post(url, json=body, timeout=_TIMEOUT_SECONDS, allow_redirects=False)
    except (requests.RequestException, ValueError) as error:
        return f"could not be reached ({type(error).__name__})"
    return None if 200 <= answer.status_code < 300 else f"answered {answer.status_code}"


def _message(key: str, text: str, partition: str | None, reason: str, **more: str) -> Message:
    fields = {"id": key, "text": text, "partition": partition, "reason": reason, "run_id": None}
    return fields | more


def _broken_settings(home: Home, error: UserError) -> Message:
    # The time tells a mistake that is made a second time from one that was never mended.
    key = digest(str(error), home.settings_file.stat().st_mtime_ns)
    return _message(f"settings-{key}", f"Nothing is being refreshed: {error}", None, str(error))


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
            # A trial, such as a forecast as of an earlier day, finds breaks that are long over.
            if not any(build.overrides for build in project.builds(subject, name).values()):
                key, where = f"break-{digest(name, alert_id)}", subject.partition(name)
                yield _message(key, f"{where}: {text}", name, text, alert_id=alert_id)
