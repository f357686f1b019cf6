"""`pricing forget`: the only thing that removes a partition."""

from pricing_assets.cli.terminal import show, tell
from pricing_assets.errors import UserError
from pricing_assets.home import Home
from pricing_assets.subjects import BY_COLUMN, open_project


def forget_partition(home: Home, column: str, name: str) -> None:
    project, subject = open_project(home), BY_COLUMN[column]
    partition = subject.partition(name)
    with project.lock(partition):  # lets a run under way finish first
        if partition not in project.stored:
            raise UserError(f"The warehouse has no {column} named {name!r}.")
        project.warehouse.forget(partition)
    show(f"Forgot {partition}.")
    if name in subject.folders(home):
        tell(f"{subject.name}/{name} still has files, which the next refresh will load again.")
