"""The executor that makes a run all or nothing.

Steps run in one process and share one draft, which is committed after the last has succeeded. This
cannot be a final asset, which a selection would leave out, nor a resource's teardown, whose errors
do not fail the run.
"""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import dagster as dg
import duckdb
from dagster._core.execution.context.system import PlanOrchestrationContext
from dagster._core.execution.plan.plan import ExecutionPlan
from dagster._core.execution.retries import RetryMode
from dagster._core.executor.in_process import InProcessExecutor

from pricing_assets.algorithms import cores
from pricing_assets.defs import tags
from pricing_assets.errors import UserError
from pricing_assets.home import Home
from pricing_assets.pipeline.scratch import scratch_folder
from pricing_assets.pipeline.subject import Subject
from pricing_assets.pipeline.update import Update, updating
from pricing_assets.subjects import open_project


class _RunState(ExitStack):
    scratch: Path
    update: Update | None = None


_runs: dict[str, _RunState] = {}


def update_for(context: dg.AssetExecutionContext, subject: Subject) -> Update:
    """The run's update, opened by its first step."""
    state = _runs.get(context.run.run_id)
    if state is None:
        raise dg.Failure("These assets need their own executor: use `pricing run` or the UI.")
    _stop_if_canceled(context.instance, context.run.run_id)
    if state.update is None:
        project, name = open_project(Home.find()), context.partition_key
        if tags.STATE not in context.run.tags:  # the sensor and the schedules tag their own
            lane, found = str(subject.partition(name)), project.plan(subject, name).state
            context.instance.add_run_tags(context.run.run_id, {tags.LANE: lane, tags.STATE: found})
        forced = tags.FORCED in context.run.tags
        state.update = state.enter_context(updating(project, subject, name, state.scratch, forced))
    return state.update


class PublishingExecutor(InProcessExecutor):
    def execute(
        self, plan_context: PlanOrchestrationContext, execution_plan: ExecutionPlan
    ) -> Iterator[dg.DagsterEvent]:
        cores.keep_blas_to_one_thread()
        run_id, failures = plan_context.run_id, []
        with _RunState() as state:
            state.scratch = state.enter_context(scratch_folder(Home.find(), run_id))
            _runs[run_id] = state
            state.callback(_runs.pop, run_id)
            for event in super().execute(plan_context, execution_plan):
                if event.is_step_failure:
                    failures.append(_reason(event))
                yield event
            if not failures and state.update:
                _stop_if_canceled(plan_context.instance, run_id)
                try:
                    state.update.commit(run_id)
                    plan_context.log.info(f"Published {state.update.draft.partition}.")
                except (UserError, duckdb.Error) as error:
                    failures.append(str(error))
        if failures:
            raise dg.Failure(f"{failures[0]} Nothing was published.")


def _stop_if_canceled(instance: dg.DagsterInstance, run_id: str) -> None:
    """Dagster cancels by interrupting, and a library that is being imported can swallow that."""
    run = instance.get_run_by_id(run_id)
    if run is None or run.status != dg.DagsterRunStatus.STARTED:
        raise dg.DagsterExecutionInterruptedError


def _reason(event: dg.DagsterEvent) -> str:
    failure = event.step_failure_data
    if failure.user_failure_data and failure.user_failure_data.description:
        return failure.user_failure_data.description
    error = failure.error and (failure.error.cause or failure.error)
    return f"{event.step_key} failed: {error.message.strip() if error else 'no reason given'}"


@dg.executor(name="publishing")
def publishing_executor(_: dg.InitExecutorContext) -> dg.Executor:
    return PublishingExecutor(RetryMode.DISABLED)
