import re
import shlex

import pytest

from pricing_assets.reference import PAGES, settings_template
from pricing_assets_tests.product import pricing, query
from pricing_assets_tests.support import REPOSITORY

DOCS = REPOSITORY / "docs"


def blocks(page, language):
    return re.findall(f"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


@pytest.mark.parametrize("name", PAGES)
def test_generated_pages_are_current(name):
    assert (DOCS / name).read_text() == PAGES[name](), "run `make docs`"


@pytest.mark.parametrize("recipe", blocks(DOCS / "recipes.md", "sql"))
def test_each_recipe_has_an_answer(sample_home, recipe):
    assert query(sample_home, recipe)


def commands_in(page):
    """The `pricing` commands of a page's shell blocks. A quoted argument may span lines."""
    text = "\n".join(blocks(page, "sh")).replace("\\\n", "")
    found = re.findall(r'^pricing ((?:"[^"]*"|[^"\n])+)', text, re.MULTILINE)
    # The fixture ran init, and live/ runs up.
    return [c for c in (shlex.split(f, comments=True) for f in found) if c[0] not in ("init", "up")]


@pytest.mark.parametrize("command", commands_in(REPOSITORY / "README.md"), ids=" ".join)
def test_each_of_the_readmes_commands_has_an_answer(home, command):
    (home.parent / "data").symlink_to(home)
    done = pricing(home, *command, cwd=home.parent)
    if "--out" in command:
        assert (home.parent / command[-1]).stat().st_size > 10_000
    else:
        assert len(done.stdout.splitlines()) > 4
        assert " 0 rows" not in done.stdout


def test_the_printed_defaults_are_valid_settings_and_change_nothing(home):
    lines = [
        re.sub(r"^# (\w+ = (?!unset))", r"\1", line) for line in settings_template().splitlines()
    ]
    text = "\n".join(lines).replace('"local currency"', '"USD"')
    text = text.replace("cities.NAME", "cities.austin-simulated")
    text = text.replace("[markets.NAME]", "[markets.simulated]\nbooking_value = 45")
    own = re.findall(r"^\d+ = .*", (home / "pricing.toml").read_text(), re.MULTILINE)
    text = text.replace("\nlistings = {}", "") + "\n[cities.austin-simulated.listings]\n"
    (home / "pricing.toml").write_text(text + "\n".join(own))
    assert pricing(home, "run").stderr.count("up to date") == 2


def test_links_between_pages_lead_somewhere():
    for page in [REPOSITORY / "README.md", REPOSITORY / "CHANGELOG.md", *DOCS.rglob("*.md")]:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name} links to {path}"
            if anchor:
                headings = re.findall("^#+ (.*)", target.read_text().lower(), re.MULTILINE)
                anchors = [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]
                assert anchor in anchors, f"{page.name} links to {path}#{anchor}"
