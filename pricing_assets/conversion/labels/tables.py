"""What a market's own exports call things."""

from pricing_assets.warehouse.schema import Column, Table

MARKET_LABELS = Table(
    name="market_labels",
    description="What the market's two ids stand for, its currency, and its exports' own headers.",
    grain="market",
    key=(),
    columns=(
        Column("hotel", "VARCHAR", "What a hotel_id is, such as `campaign`.", required=True),
        Column("advertiser", "VARCHAR", "The same for advertiser_id: `keyword`.", required=True),
        Column("currency", "VARCHAR", "From the setting, else from the files; empty if unknown."),
        Column("hotel_headers", "VARCHAR[]", "The columns that make up hotel_id."),
        Column("advertiser_headers", "VARCHAR[]", "The columns that make up advertiser_id."),
        Column("bid_header", "VARCHAR", "The column of bids.", required=True),
        Column("name_header", "VARCHAR", "The column of names, where hotel_id is a number."),
        Column("hotel_names", "MAP(VARCHAR, VARCHAR)", "The latest name under each such number."),
    ),
)
