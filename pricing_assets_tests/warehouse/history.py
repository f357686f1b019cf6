"""The files behind the warehouses that have a history: each whole folder before each run."""

HEADER = "ymd,hotel_id,advertiser_id,n_clickouts,n_bookings\n"


def metrics(days, clickouts, hotels="xy"):
    rows = (f"2023-08-{day:02},{hotel},1,{clickouts},1\n" for day in days for hotel in hotels)
    return HEADER + "".join(rows)


def listings(scraped, price):
    rows = (f"{n},41.4,2.1{n},Private room,{price if n else ''},{scraped}\n" for n in range(4))
    return "id,latitude,longitude,room_type,price,last_scraped\n" + "".join(rows)


# Behind `format-1-history.duckdb.xz`.
MARKET = [
    {
        "hotels.csv": "hotel_id,stars,n_reviews,rating,city_id\nx,4,10,8,1\ny,3,5,7,1\n,2,1,1,1\n",
        "metrics.csv": metrics(range(1, 7), 10),
        "metrics-fix.csv": metrics([2], 20),  # lost to metrics.csv, which sorts after it
        "metrics_gone.csv": metrics([3, 9], 30, "x"),
        "metrics_same.csv": metrics([1], 10, "x"),
        "metrics_topup.csv": metrics(range(10, 16), 40),
    },
    {
        "metrics.csv": metrics(range(5, 9), 11) + "soon,x,1,1,1\n",  # rolled on
        "metrics-fix.csv": metrics([2], 20),
        "metrics_same.csv": metrics([1], 10, "x"),
        "metrics_topup.csv": metrics([11, 16], 41, "x"),
    },
]
CITY = [
    {"listings.csv": listings("2024-03-01", 50), "2023-01-01.csv": listings("", 40)},
    {"listings.csv": listings("2024-06-01", 60)},
]

# Behind `format-2-history.duckdb.xz`: each market's settings, and its folder before each run.
MARKETS_OF_FORMAT_2 = {
    "old": (
        {},
        [
            {"metrics.csv": metrics([1, 2, 3], 10), "backup.csv": metrics([1, 2, 9], 5)},
            {"metrics.csv": metrics([3, 4], 11), "metrics-fix.csv": metrics([2], 20, "x")},
            # Edited by hand and then exported again, which that release took for a change.
            {"metrics.csv": metrics([3, 4], 30)},
            {"metrics.csv": metrics([3, 4, 5], 11), "backup.csv": metrics([1, 2, 9], 5)},
        ],
    ),
    "summed": (
        {"overlapping_files": "sum"},
        [
            {"desktop-1.csv": metrics([1, 2], 10, "s"), "mobile-1.csv": metrics([1, 2], 7, "s")},
            {"desktop-2.csv": metrics([2, 3], 11, "s"), "mobile-2.csv": metrics([2, 3], 7, "s")},
        ],
    ),
}
