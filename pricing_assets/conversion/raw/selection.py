"""Which of a market's files hold metrics."""

from collections.abc import Collection, Sequence

from pricing_assets.conversion.raw.layout import MARKET_LAYOUTS, METRICS
from pricing_assets.conversion.raw.sources import SOURCES, TOP, folder_of
from pricing_assets.errors import UserError
from pricing_assets.inputs.containers import open_table
from pricing_assets.inputs.files import TABLE_ENDINGS, TEXT_ENDINGS, InputFile
from pricing_assets.inputs.headers import HeaderSearch
from pricing_assets.inputs.options import Options
from pricing_assets.inputs.reading import naming
from pricing_assets.ledger.deliveries import Deliveries, Delivery


def metrics_files(
    files: Sequence[InputFile], loaded: Collection[str], options: Options
) -> tuple[list[InputFile], str]:
    """The files to load, and a note on the other tables. `loaded` has the ledger's names.

    A table is loaded if it has the columns. One that lacks them is passed over, unless its name
    or folder says that it is meant. Subfolders other than those of sources/ are archives.
    """
    chosen, others = [], []
    for file in (file for file in files if _is_candidate(file.name)):
        is_meant = _is_named(file.name) or file.name in loaded
        is_table = file.name.lower().endswith(TABLE_ENDINGS)
        if is_meant or (is_table and folder_of(file.name)) or _fits(file, options):
            chosen.append(file)
        elif is_table:
            others.append(file)
    if not chosen and not loaded:
        return others, ""  # reading them says which column is missing, and how to name it
    names = ", ".join(file.name for file in others)
    return chosen, names and f"Passed over, as `pricing check` finds no metrics in them: {names}."


def was_passed_over(deliveries: Deliveries) -> list[Delivery]:
    """On the first run after an upgrade, the new files that formats 1 and 2 did not load."""
    migrated = [delivery for delivery in deliveries.live() if delivery.series]
    if not migrated or migrated[0].role:
        return []
    only_named = all(_is_named(delivery.source_file.rpartition("/")[2]) for delivery in migrated)
    return [
        delivery
        for delivery in deliveries.new()
        if folder_of(name := delivery.source_file) == TOP
        and not _is_named(name)
        and (only_named or name.lower().endswith(".txt"))
    ]


def _is_candidate(name: str) -> bool:
    if not name.lower().endswith(TEXT_ENDINGS) or name.lower().startswith("hotels."):
        return False
    is_in_sources = name.lower().startswith(SOURCES)
    if is_in_sources and name.count("/") == 1 and name.lower().endswith(TABLE_ENDINGS):
        raise UserError(f"{name} is in no source. Move it to a folder such as {SOURCES}google/.")
    return name.count("/") == (2 if is_in_sources else 0)


def _is_named(name: str) -> bool:
    return name.lower().startswith("metrics")


def _fits(file: InputFile, options: Options) -> bool:
    search = HeaderSearch(MARKET_LAYOUTS, options, file.name)
    try:
        with naming(file.path, file.name), open_table(file.path, search) as part:
            return part.header.layout is METRICS and not part.header.missing
    except UserError:
        return False
