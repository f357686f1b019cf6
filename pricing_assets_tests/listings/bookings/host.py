"""A city's folder to drop a host's files in."""

from pricing_assets.listings.bookings.steps import STEPS, match_reservations
from pricing_assets.listings.raw.steps import load_listings
from pricing_assets_tests.support import build

OWN = "reservation_id,unit,booked_on,check_in,check_out,status,cancelled_on,revenue\n"
AIRBNB = (
    "Confirmation code,Status,Guest name,Contact,# of adults,Start date,End date,# of nights,"
    "Booked,Listing,Earnings\n"
)
EARNINGS = "Date,Type,Confirmation code,Start date,End date,Guest,Listing,Amount,Cleaning fee\n"


def feed(stamp, *events):
    """Each event is its id, first night, departure and title, and maybe its notes."""
    lines = ["BEGIN:VCALENDAR", "PRODID:-//Airbnb Inc//Hosting Calendar 1.0//EN", "VERSION:2.0"]
    for uid, start, end, summary, *notes in events:
        lines += ["BEGIN:VEVENT", f"DTSTAMP:{stamp}T120000Z", f"UID:{uid}", f"SUMMARY:{summary}"]
        lines += [f"DTSTART;VALUE=DATE:{start}", f"DTEND;VALUE=DATE:{end}"]
        lines += [*(f"DESCRIPTION:{note}" for note in notes), "END:VEVENT"]
    return "\r\n".join([*lines, "END:VCALENDAR", ""])


class Host:
    def __init__(self, root):
        self.root, self.folder = root / "home", root / "files"

    def drop(self, files, *, forecast=False, **arguments):
        for name, text in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(text, encoding="utf-8")
        steps = [load_listings, *(STEPS if forecast else [match_reservations])]
        self.result = build(steps, self.root, folder=self.folder, **arguments)
        return self

    def rows(self, sql):
        """As text, which is how the tests spell dates."""
        with self.result.reader() as tables:
            return [" ".join(map(str, row)) for row in tables.rows(sql)]

    def stays(self, columns="unit, check_in, check_out, status, revenue"):
        return self.rows(f"SELECT {columns} FROM raw_reservations ORDER BY ALL")
