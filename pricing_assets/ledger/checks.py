"""The queries of the checks that every loading step has."""

from pricing_assets.warehouse.schema import Table


def warnings_sql(ledger: Table) -> str:
    """Counts the reader's warnings, and quotes those of the last few files."""
    return f"""
        SELECT
            sum(n_warnings),
            array_to_string(arg_max(source_file || ': ' || warnings, arrival, 5), ' ')
        FROM {ledger.name}
        WHERE n_warnings > 0 AND in_folder
    """


def set_aside_sql(ledger: Table) -> str:
    """Counts the files that are set aside, and gives the reasons of the last few."""
    return f"""
        SELECT count(*), array_to_string(arg_max(source_file || ': ' || set_aside, arrival, 5), ' ')
        FROM {ledger.name}
        WHERE set_aside IS NOT NULL
    """


def rejections_sql(rejected: Table, condition: str = "true") -> str:
    """Counts rejected rows, in all and by reason."""
    return f"""
        SELECT sum(n), string_agg(format('{{}} ({{:,}})', reason, n), ', ' ORDER BY n DESC, reason)
        FROM (SELECT reason, count(*) AS n FROM {rejected.name} WHERE {condition} GROUP BY reason)
    """
