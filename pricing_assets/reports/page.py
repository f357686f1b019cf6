"""What all reports share: the template engine, number formats and embedded plots."""

import base64
import datetime as dt
from typing import Any

import jinja2
import matplotlib
from matplotlib.figure import Figure

from pricing_assets.listings.advice.wording import money
from pricing_assets.pipeline import charts
from pricing_assets.pipeline.subject import Subject
from pricing_assets.warehouse.builds import trial_notice
from pricing_assets.warehouse.reader import Reader

_PRINT_DPI = 150
_UNKNOWN = "–"


def render(
    template: str, subject: Subject, tables: Reader, currency: str | None, **values: Any
) -> str:
    """Every value is escaped, so users' text stays text."""
    name, day = tables.partition.name, tables.value(subject.date_sql)
    trial = trial_notice(tables.partition, tables.trial())

    def image(figure: Figure) -> str:
        charts.stamp(figure, charts.footer(name, day, currency, is_trial=bool(trial)))
        with matplotlib.rc_context({"savefig.dpi": _PRINT_DPI}):
            return "data:image/png;base64," + base64.b64encode(charts.png(figure)).decode()

    engine = jinja2.Environment(
        loader=jinja2.PackageLoader("pricing_assets.reports"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    engine.filters |= {"image": image, "money": _money, "number": _number, "day": _day}
    engine.filters["figure"] = charts.figure_of
    page = engine.get_template(f"{template}.html")
    return page.render(name=name, day=day, currency=currency, trial=trial, **values)


def records(tables: Reader, sql: str, /, **arguments: Any) -> list[dict[str, Any]]:
    """Rows by column name, with None for NULL."""
    rows = tables.rows(f"SELECT result FROM (\n{sql}\n) AS result", **arguments)
    return [row for (row,) in rows]


def _money(amount: float | None) -> str:
    return _UNKNOWN if amount is None else "−" * (amount < 0) + money(abs(amount))


def _number(value: float | None, form: str = ",.0f", unit: str = "") -> str:
    return _UNKNOWN if value is None else format(value, form).replace("-", "−") + unit


def _day(day: dt.date, form: str = "{0.day} {0:%b %Y}") -> str:
    return form.format(day)
