"""Evaluating checks: the declared ones, and those that follow from a table's declaration."""

from dataclasses import dataclass

from pricing_assets.pipeline.settings import Settings
from pricing_assets.pipeline.step import Check, Step
from pricing_assets.warehouse.draft import Draft, new_rows
from pricing_assets.warehouse.schema import FLOAT_TYPES, Column, Table, identifier, literal

KEYS_AND_RANGES = "keys_and_ranges"


@dataclass(frozen=True)
class Outcome:
    check: Check
    value: float
    detail: str = ""

    @property
    def passed(self) -> bool:
        return self.value <= self.check.at_most

    def __str__(self) -> str:
        value = f"{self.value:,.0f}" if self.value.is_integer() else f"{self.value:,.4g}"
        limit = f" (limit {self.check.at_most:g})" if self.check.at_most else ""
        return f"{self.check.description.rstrip('.')}: {value}{limit}. {self.detail}".strip()


def checks_of(step: Step) -> list[Check]:
    return [*(_keys_and_ranges(table) for table in step.writes if not table.view), *step.checks]


def evaluate(check: Check, tables: Draft, settings: Settings) -> Outcome:
    value, detail, *_ = (*(tables.rows(check.sql, **dict(settings)) or [(0,)])[0], "")
    return Outcome(check, float(value or 0), detail or "")


def _keys_and_ranges(table: Table) -> Check:
    """Looks only at the rows that the run wrote, so that its cost does not grow with history."""
    key = ", ".join(map(identifier, table.key))
    # Counting hashes takes a third of the time and memory. Rows whose hashes meet are compared.
    met = f"SELECT hash(row({key})) FROM {new_rows(table)} GROUP BY ALL HAVING count(*) > 1"
    repeated = (
        f"SELECT count(*) - count(DISTINCT row({key})) FROM {new_rows(table)} "
        f"WHERE hash(row({key})) IN ({met})"
    )
    counts = [f"SELECT 'repeated keys' AS fault, ({repeated if key else 0}) AS n"]
    for rule in (_is_missing, _is_too_low, _is_too_high):
        if rules := {f"bad {c.name}": sql for c in table.columns if (sql := rule(c))}:
            listed = ", ".join(
                f"{{fault: {literal(n)}, n: count_if({r})}}" for n, r in rules.items()
            )
            # DuckDB settles such a filter from its statistics, and then reads no sound row.
            counts.append(
                f"SELECT unnest([{listed}], recursive := true) FROM {new_rows(table)} "
                f"WHERE {' OR '.join(rules.values())}"
            )
    return Check(
        name=KEYS_AND_RANGES,
        table=table,
        description="Repeated keys, and values that are missing or out of range",
        sql=f"""
            SELECT sum(n), string_agg(n || ' ' || fault, ', ' ORDER BY fault)
            FROM (SELECT fault, sum(n) AS n FROM ({" UNION ALL ".join(counts)}) GROUP BY fault)
            WHERE n > 0
        """,
        blocking=True,
    )


def _is_missing(column: Column) -> str:
    return f"{identifier(column.name)} IS NULL" if column.required else ""


def _is_too_low(column: Column) -> str:
    if column.low is not None:
        return f"{identifier(column.name)} < {column.low}"
    return f"{identifier(column.name)} <= '-inf'" if column.type in FLOAT_TYPES else ""


def _is_too_high(column: Column) -> str:
    if column.high is not None:
        return f"{identifier(column.name)} > {column.high}"
    return f"{identifier(column.name)} >= 'inf'" if column.type in FLOAT_TYPES else ""
