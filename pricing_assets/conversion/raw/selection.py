"""Which of a market's files hold metrics."""

from collections.abc import Collection, Sequence

from pricing_assets.conversion.raw.layout import MARKET_LAYOUTS, METRICS
from pricing_assets.inputs.containers import open_table
from pricing_assets.inputs.files import TABLE_ENDINGS, TEXT_ENDINGS, InputFile
from pricing_assets.inputs.headers import HeaderSearch
from pricing_assets.inputs.options import Options
from pricing_assets.inputs.reading import naming


def metrics_files(
    files: Sequence[InputFile], loaded: Collection[str], options: Options
) -> tuple[list[InputFile], str]:
    """The files to load, and a note on the other tables. `loaded` has the ledger's names.

    Where metrics files are named as such, nothing else is loaded, so that a stray backup cannot
    replace figures. In any other market a file's columns decide. Subfolders are archives.
    """
    named, others = [], []
    for file in (file for file in files if "/" not in file.name):
        name = file.name.lower()
        if _is_named(name) and name.endswith(TEXT_ENDINGS):
            named.append(file)
        elif name.endswith(TABLE_ENDINGS) and not name.startswith("hotels."):
            others.append(file)
    if (named or loaded) and all(map(_is_named, loaded)):
        remedy = "This market's metrics files are named metrics*. To load these too, rename them"
        return named, _note(remedy, others)

    fitting = [file for file in others if file.name in loaded or _fits(file, options)]
    if not fitting and not loaded:
        return others, ""  # reading them says which column is missing, and how to name it
    unfit = [file for file in others if file not in fitting]
    return named + fitting, _note("Passed over, as `pricing check` finds no metrics in them", unfit)


def _is_named(name: str) -> bool:
    return name.lower().startswith("metrics")


def _fits(file: InputFile, options: Options) -> bool:
    search = HeaderSearch(MARKET_LAYOUTS, options, file.name)
    with naming(file.path, file.name), open_table(file.path, search) as part:
        return part.header.layout is METRICS and not part.header.missing


def _note(text: str, files: Sequence[InputFile]) -> str:
    return f"{text}: {', '.join(file.name for file in files)}." if files else ""
