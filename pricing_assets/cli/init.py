"""`pricing init`: a new home with the simulated inputs."""

import shlex

from pricing_assets.cli.terminal import show
from pricing_assets.conversion.simulate import write_market
from pricing_assets.errors import UserError
from pricing_assets.home import Home
from pricing_assets.listings.simulation.city import write_download, write_host
from pricing_assets.subjects import CONVERSION, LISTINGS

_SETTINGS = """\
# Every setting is optional. `pricing settings` prints them all, with their defaults.

[automation]
# cron = "0 5 * * *"                  # when the schedules refresh everything
# timezone = "UTC"
# webhook_url = "https://example.com/hook"   # told of failed runs and of breaks

# One section for each folder under listings/ that needs one.
[cities.austin-simulated]
currency = "USD"                      # a label: "$" in Inside Airbnb files means local currency
# bin_edges = [50, 100, 150, 200, 300, 500]  # default: eight round-numbered bins
# bin_area = "Downtown"               # a neighbourhood or group; default: the whole city

# Your own rules for a listing: owner, base_price, min_price, max_price, minimum_nights, overrides.
[cities.austin-simulated.listings]
100691 = { owner = "Harbour Trust" }
100693 = { owner = "Harbour Trust", min_price = 150 }

# [cities.austin-simulated.columns]   # for files with other headers
# price = "price_per_night"

# One section for each folder under conversion/ that needs one.
[markets.simulated]
booking_value = 45.0                  # what one booking earns, where the files do not say
# margin_pct = 20.0                   # the share of revenue that is gain
# monthly_budget = 150000.0           # for the calendar month, paced by day
# daily_budget = 5000.0               # the most that tomorrow's bids may be expected to spend
# target_roas = 3.0                   # the least expected revenue per unit of spend
# max_bid_change_pct = 50.0           # how far a bid may move from the current one
"""


def write_home(home: Home) -> None:
    city, market = LISTINGS.folder(home, "austin-simulated"), CONVERSION.folder(home, "simulated")
    for path in (home.settings_file, city, market):
        if path.exists():
            raise UserError(f"{path} exists, and `pricing init` overwrites nothing.")
    for folder, write in ((city, write_download), (market, write_market)):
        folder.mkdir(parents=True)
        write(folder)
    write_host(city)
    home.settings_file.write_text(_SETTINGS, encoding="utf-8")
    show(f"Wrote a new home. Next: pricing up --home {shlex.quote(str(home.root))}")
