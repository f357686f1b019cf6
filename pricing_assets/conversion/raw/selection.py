"""Which of a market's files hold metrics."""

from collections.abc import Collection, Sequence

from pricing_assets.conversion.raw.layout import MARKET_LAYOUTS, METRICS
from pricing_assets.conversion.raw.sources import SOURCES, folder_of
from pricing_assets.errors import UserError
from pricing_assets.inputs.containers import open_table
from pricing_assets.inputs.files import TABLE_ENDINGS, TEXT_ENDINGS, InputFile
from pricing_assets.inputs.headers import HeaderSearch
from pricing_assets.inputs.options import Options
from pricing_assets.inputs.reading import naming

# Our own tables begin with `market`, and those with clickouts and bookings have one of these too.
# Loading them would count figures twice.
_OWN_COLUMNS = {"source_row", "signals", "known_share", "c2b_pct_mean"}


def metrics_files(
    files: Sequence[InputFile], loaded: Collection[str], options: Options
) -> tuple[list[InputFile], str]:
    """The files to load, and a note on the other tables. `loaded` has the ledger's names.

    A file is passed over if neither its name nor its columns say that it is meant. Subfolders
    other than those of sources/ are archives.
    """
    chosen, others = [], []
    for file in (file for file in files if _is_candidate(file.name)):
        if is_named(file.name) or file.name in loaded or _may_be_metrics(file, options):
            chosen.append(file)
        elif file.name.lower().endswith(TABLE_ENDINGS):
            others.append(file)
    for file in chosen:
        if file.name.count("/") == 1:
            raise UserError(
                f"{file.name} is in no source. Move it to a folder such as {SOURCES}google/."
            )
    if not chosen and not loaded:
        return others, ""  # reading them says which column is missing, and how to name it
    # So it does for a source that has nothing else.
    known = {folder_of(name) for name in (*loaded, *(file.name for file in chosen))}
    chosen += [f for f in others if f.name.count("/") == 2 and folder_of(f.name) not in known]
    names = ", ".join(file.name for file in others if file not in chosen)
    return chosen, names and f"Passed over, as they are no exports of metrics: {names}."


def is_named(name: str) -> bool:
    return name.rpartition("/")[2].lower().startswith("metrics")


def _is_candidate(name: str) -> bool:
    name = name.lower()
    is_archived = name.count("/") > (2 if name.startswith(SOURCES) else 0)
    return name.endswith(TEXT_ENDINGS) and not name.startswith("hotels.") and not is_archived


def _may_be_metrics(file: InputFile, options: Options) -> bool:
    """An export that is broken or lacks a column is read too, so that the run says so."""
    search = HeaderSearch(MARKET_LAYOUTS, options, file.name)
    try:
        with naming(file.path, file.name), open_table(file.path, search) as part:
            header = part.header
    except UserError:
        return file.path.stat().st_size > 0 and not file.name.lower().endswith((".txt", ".zip"))
    if header.layout is not METRICS or not _OWN_COLUMNS.isdisjoint(header.cells):
        return False
    is_near = len(header.missing) == 1 and len(header.places) >= 3 and header.cells[0] != "market"
    return not header.missing or is_near
