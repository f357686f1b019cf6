"""`pricing quote --market`."""

from pricing_assets.cli.terminal import show, write_csv
from pricing_assets.conversion.quote import quote_pair
from pricing_assets.home import Home
from pricing_assets.subjects import CONVERSION
from pricing_assets.warehouse.published import reading


def quote_one_pair(home: Home, market: str, hotel: str, advertiser: str, as_csv: bool) -> None:
    with reading(home, CONVERSION.partition(market), CONVERSION.tables) as tables:
        forecast = quote_pair(tables, hotel.strip(), advertiser.strip())
    if as_csv:
        write_csv([list(forecast), list(forecast.values())])
        return
    width = max(map(len, forecast))
    for name, value in forecast.items():
        if value is not None:
            text = f"{value:.5g}" if isinstance(value, float) else value
            show(f"{name:{width}}  {text}")
