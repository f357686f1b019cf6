import pytest

from pricing_assets.errors import UserError
from pricing_assets_tests import toy


def scale(root, text, city="a"):
    (root / "pricing.toml").write_bytes(text.encode())
    return toy.project(root).configuration.settings(toy.TOY, city, toy.Scaled).scale


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[cities.a]\nscael = 2", r"\[cities.a\]: unknown setting `scael`. Did you mean `scale`"),
        ("[cities.a]\nscale = '2'", "`scale` cannot be '2'"),
        ("[cities.a]\nscale = true", "`scale` cannot be True"),
        ("[cities.a]\nscale = 0", "`scale` cannot be 0.*greater than or equal to 1"),
        ("[city.a]\nscale = 2", "unknown setting `city`. Did you mean `cities`"),
        ("[cities]\nscale = 2\na = 1", "`a` stands where a heading"),
        ("[cities.a\n", "not valid UTF-8 TOML.*line 1"),
        ("[automation]\ntimezone = 'Mars/Olympus'", "`timezone` cannot be"),
        ("[automation]\nwebhook_url = 'file:///x'", "`webhook_url` cannot be"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, message):
    with pytest.raises(UserError, match=message):
        scale(tmp_path, text)


def test_one_citys_mistake_does_not_stop_another(tmp_path):
    assert scale(tmp_path, "[cities.a]\nscael = 2\n[cities.b]\nscale = 3", "b") == 3


def test_a_file_saved_by_notepad_is_read(tmp_path):
    assert scale(tmp_path, "\ufeff[cities.a]\r\nscale = 2\r\n") == 2


def test_a_folder_that_cannot_be_a_partition_stops_no_other(tmp_path):
    for name in ("good", "m\udcfcnchen", "two\nlines"):
        toy.drop(tmp_path, name, 1)
    project = toy.project(tmp_path)
    assert project.names(toy.TOY) == ["good"]
    assert ["not UTF-8" in message for message in project.overlooked(toy.TOY)] == [True, True]


def test_stray_files_and_sections_are_pointed_out(tmp_path):
    toy.drop(tmp_path, "nyc", 1)
    toy.drop(tmp_path, "", 1, "boston.csv")
    scale(tmp_path, "[cities.NYC]\nscale = 2")
    stray_file, stray_section = toy.project(tmp_path).overlooked(toy.TOY)
    assert "listings/boston.csv is not loaded" in stray_file
    assert "[cities.NYC]" in stray_section
