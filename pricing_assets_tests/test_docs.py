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


def test_the_readmes_commands_work(home):
    commands = [
        shlex.split(line, comments=True)[1:]
        for block in blocks(REPOSITORY / "README.md", "sh")
        for line in block.replace("\\\n", "").splitlines()
        if line.startswith("pricing ")
    ]
    assert len(commands) >= 4
    for command in commands:
        if command[0] not in ("init", "up"):  # the fixture ran one, and live/ runs the other
            assert pricing(home, *command, cwd=REPOSITORY).stdout


def test_the_printed_defaults_are_valid_settings_and_change_nothing(home):
    lines = [
        re.sub(r"^# (\w+ = (?!unset))", r"\1", line) for line in settings_template().splitlines()
    ]
    text = "\n".join(lines).replace('"local currency"', '"USD"')
    text = text.replace("cities.NAME", "cities.austin-simulated")
    text = text.replace("[markets.NAME]", "[markets.simulated]\nbooking_value = 45")
    (home / "pricing.toml").write_text(text)
    assert pricing(home, "run").stderr.count("up to date") == 2


def test_links_between_pages_lead_somewhere():
    for page in [REPOSITORY / "README.md", REPOSITORY / "CHANGELOG.md", *DOCS.rglob("*.md")]:
        for target in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
