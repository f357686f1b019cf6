"""`pricing forget`: the only thing that removes a partition."""

from pricing_assets.cli.options import City, HomeOption, Market
from pricing_assets.cli.terminal import show, tell
from pricing_assets.errors import UserError
from pricing_assets.home import Home


def forget(city: City = None, market: Market = None, home: HomeOption = None) -> None:
    """Remove a city's or a market's rows from the warehouse. Its files are left alone."""
    if (city is None) == (market is None):
        raise UserError("Give either --city or --market.")
    forget_partition(Home.find(home), "city" if market is None else "market", city or market or "")


def forget_partition(home: Home, column: str, name: str) -> None:
    from pricing_assets.subjects import BY_COLUMN, open_project

    project, subject = open_project(home), BY_COLUMN[column]
    partition = subject.partition(name)
    with project.lock(partition):  # lets a run under way finish first
        if partition not in project.stored:
            raise UserError(f"The warehouse has no {column} named {name!r}.")
        project.warehouse.forget(partition)
    show(f"Forgot {partition}.")
    if name in subject.folders(home):
        tell(f"{subject.name}/{name} still has files, which the next refresh will load again.")
