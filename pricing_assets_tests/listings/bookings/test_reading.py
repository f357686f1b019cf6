import pytest

from pricing_assets.checkup import check_file
from pricing_assets.errors import UserError
from pricing_assets.inputs.options import Options
from pricing_assets.listings.bookings.files import unit_in_name
from pricing_assets.listings.bookings.statuses import status_of
from pricing_assets_tests.listings.bookings.host import AIRBNB, OWN, feed
from pricing_assets_tests.support import shared_data


def totals(path, text=None, **options):
    if text:
        path.write_text(text, encoding="utf-8")
    found = check_file(path, Options(**options))
    assert (found.kind, found.warnings) == ("reservations", [])
    return found.stays, found.nights, found.cancelled, found.blocks, found.revenue


@pytest.mark.parametrize(
    ("name", "right"),
    [
        ("airbnb-reservations-french.csv", (529, 2697, 57, 0, 163_626.87)),
        ("airbnb-earnings.csv", (246, 661, 0, 0, 158_042.79)),
        ("lodgify.csv", (36, 156, 6, 0, 24_310.5)),
        ("villa.ics", (45, 141, 0, 1, None)),
        ("resort-hotel.csv.gz", (28_566, 119_887, 11_110, 0, 11_601_850.23)),
    ],
)
def test_real_files_need_no_setting(name, right):
    assert totals(shared_data(f"reservations/{name}")) == right


@pytest.mark.parametrize(
    ("header", "confirmed", "cancelled"),
    [
        (
            "Confirmation code,Status,Start date,End date,Booked,Listing,Earnings",
            "Past guest",
            "Canceled by guest",
        ),
        (
            "Bestätigungs-Code,Status,Startdatum,Enddatum,Gebucht,Inserat,Einkünfte",
            "Bestätigt",
            "Vom Gast storniert",
        ),
        (
            "Código de confirmación,Estado,Fecha de inicio,Fecha de finalización,"
            "Reservada,Anuncio,Ganancias",
            "Confirmada",
            "Cancelada por el huésped",
        ),
        (
            "Código de confirmação,Status,Data de início,Data de término,Reservado,Anúncio,Ganhos",
            "Hóspede anterior",
            "Cancelada",
        ),
        (
            "Codice di conferma,Stato,Data di inizio,Data di fine,Prenotata,Annuncio,Guadagni",
            "Confermata",
            "Cancellata",
        ),
        (
            "Book number,Status,Check-in,Check-out,Booked on,Unit type,Price",
            "ok",
            "cancelled_by_guest",
        ),
    ],
)
def test_each_platform_and_language(tmp_path, header, confirmed, cancelled):
    text = (
        f'{header}\n40123456,{confirmed},24/02/2024,02/03/2024,2024-02-01,Loft,"1.328,44 €"\n'
        f'40123457,{cancelled},03/03/2024,05/03/2024,2024-02-02,Loft,"0,00 €"\n'
    )
    assert totals(tmp_path / "export.csv", text) == (1, 7, 1, 0, 1328.44)


@pytest.mark.parametrize("dates", ["3/1/2024,3/4/2024", "01/03/2024,04/03/2024"])
def test_the_nights_tell_day_from_month(tmp_path, dates):
    row = f"HM00000001,Confirmed,A,,2,{dates},3,2024-01-05,Loft,$90\n"
    assert totals(tmp_path / "export.csv", AIRBNB + row) == (1, 3, 0, 0, 90)
    with pytest.raises(UserError, match="ambiguous"):
        totals(tmp_path / "export.csv", AIRBNB + row.replace(",3,2024", ",5,2024"))


def test_other_headers_load_with_columns(tmp_path):
    text = "Flat,From,To,Paid\nLoft,2024-02-01,2024-02-04,300\n"
    columns = {"unit": "Flat", "check_in": "From", "check_out": "To", "revenue": "Paid"}
    assert totals(tmp_path / "stays.csv", text, columns=columns) == (1, 3, 0, 0, 300)


def test_statuses():
    meanings = {
        "confirmed": [
            "Trip change requested",
            "Awaiting guest review",
            "Currently hosting",
            "Cancellation requested",
        ],
        "requested": ["Pending", "Inquiry", "Open", "Demande de réservation", "Not confirmed"],
        "cancelled": ["no_show", "Declined", "Annulée par Airbnb", "Canceled by you"],
        "blocked": ["Owner stay", "Blocked"],
    }
    assert {m: [t for t in texts if status_of(t) == m] for m, texts in meanings.items()} == meanings


def test_odd_rows_are_counted_and_an_unknown_status_is_pointed_at(tmp_path):
    path = tmp_path / "stays.csv"
    good = "1,Loft,2024-01-01,2024-02-01,2024-02-03,confirmed,,200\n"
    path.write_text(
        OWN + good + good + "2,Loft,2024-01-01,2024-03-05,2024-03-01,confirmed,,200\n"
        "3,Loft,2024-01-01,2024-04-01,2024-04-02,Zzz,,90\n"
    )
    found = check_file(path)
    assert (found.stays, found.revenue) == (2, 290)
    assert found.rejected == {"duplicate row": 1, "ends before it begins": 1}
    assert "status that is not known, and count as confirmed (row 5" in found.warnings[0]


def test_a_cut_off_feed_is_refused_without_quoting_it(tmp_path):
    path = tmp_path / "loft.ics"
    path.write_text(feed("20240101", ("a", "20240201", "20240203", "Ada Guest"))[:-30])
    with pytest.raises(UserError, match="not a whole iCal calendar") as refusal:
        check_file(path)
    assert "Ada" not in str(refusal.value)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("check_in,check_out,guest\nAda Zebedee,2024-02-01,2024-02-03\n", "no readable check_in"),
        ('Ada Zebedee,"Feb 1, 2024","Feb 3, 2024"\n', "no header row"),
        ("Ada Zebedee,20240201,20240203\n", "no header row"),
        ("Who,From,To\nAda Zebedee,2024-02-01,2024-02-03\n", "For reservations, name check_in"),
    ],
)
def test_a_refusal_gives_its_cause_and_no_guest(tmp_path, text, cause):
    with pytest.raises(UserError, match=cause) as refusal:
        totals(tmp_path / "stays.csv", text)
    assert "Zebedee" not in str(refusal.value)


def test_named_dates_make_reservations_of_a_file_that_looks_like_listings(tmp_path):
    text = "ID,Name,From,To,Price\n1,Ada Zebedee,2024-02-01,2024-02-04,300\n"
    columns = {"check_in": "From", "check_out": "To"}
    assert totals(tmp_path / "loft.csv", text, columns=columns) == (1, 3, 0, 0, 300)


def test_files_in_two_currencies_are_refused(host):
    row = "1,Loft,2024-01-01,2024-02-01,2024-02-03,confirmed,,200 "
    with pytest.raises(UserError, match=r"a\.csv is in EUR and b\.csv is in GBP"):
        host.drop({"a.csv": f"{OWN}{row}€\n", "b.csv": f"{OWN}{row}GBP\n"})


def test_nothing_of_a_guest_is_stored(host):
    rows = (
        "HM00000001,Confirmed,Ada Zebedee,555 0100,2,2024-02-01,2024-02-03,2,2024-01-05,Loft,$9\n"
        "HM00000002,Confirmed,Ada Zebedee,555 0100,2,2024-03-01,2024-03-03,2,2024-01-05,Loft,$9\n"
        "HM00000003,Confirmed,Ada Zebedee,555 0100,2,soon,2024-02-03,2,2024-01-05,Loft,$9\n"
        "HM00000004,Ada Zebedee,Confirmed,,2,2024-05-01,2024-05-03,2,555 0100,Loft,ask Zebedee\n"
    )
    event = "a", "20240401", "20240403", "Reserved - Ada Zebedee", "Phone: 555 0100"
    host.drop({"export.csv": AIRBNB + rows, "Loft.ics": feed("20240110", event)})
    assert len(host.stays()) == 4
    stored = [host.rows(f"FROM {table.name}") for table in host.result.tables]
    said = str([stored, host.result.reports, host.result.checks])
    assert "Zebedee" not in said
    assert "555 0100" not in said


def test_the_unit_in_a_files_name():
    units = {
        "villa.ics": "villa",
        "Flat 2 2024-03-01 (1).ics": "Flat 2",
        "2024-03-01/Loft/calendar.ics": "Loft",
        "Loft/Check-in 2024-01-01 to 2024-02-01.xls": "Loft",
        "listing-1136149976587613974.ics": "listing-1136149976587613974",
    }
    assert {name: unit_in_name(name) for name in units} == units
