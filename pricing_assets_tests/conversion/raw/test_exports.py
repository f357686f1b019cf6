"""Advertising exports in their platforms' layouts, written by hand, with their right results."""

# ruff: noqa: E501 - a header reads best on one line

from datetime import date

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from pricing_assets.conversion.labels import Labels
from pricing_assets.conversion.raw.settings import MarketReading
from pricing_assets.conversion.raw.vetting import read_market_file
from pricing_assets.errors import UserError
from pricing_assets.inputs.options import Options
from pricing_assets_tests.inputs.samples import as_text, save

MARCH_4 = date(2025, 3, 4)
PAIR = ("hotel_id", "advertiser_id", "n_clickouts")


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exports")

    def read(*lines, name="report.csv", end="\n", **options):
        path = save(folder / name, "\n".join(lines) + end)
        return read_market_file(path, Options(**options), name)

    return read


def values(found, *names):
    return [tuple(row.values()) for row in found.table.select(names).to_pylist()]


def reasons(found):
    return found.rejected["reason"].to_pylist()


@pytest.mark.parametrize("figures", ['2.000,"4,50",1', '"2,000",4.50,1'])
def test_the_cost_shows_that_round_clicks_are_thousands(read, figures):
    found = read("Day,Campaign,Clicks,Cost,Conversions", f"2025-03-04,A,{figures}")
    assert values(found, "n_clickouts", "cost") == [(2000, 4.5)]


@pytest.mark.parametrize(
    ("day", "header", "total"),
    [
        ("4 de marzo de 2025", "Campaña,Código de moneda,Clics,Impr.,Coste,Conversiones,Valor de conv.,Coste/conv.,Tasa de conversión", "Total: Cuenta"),
        ("4 de março de 2025", "Campanha,Código da moeda,Cliques,Impr.,Custo,Conversões,Valor conv.,Custo / conv.,Todas as conversões", "Total: conta"),
        ("4 mars 2025", "Campagne,Code de la devise,Clics,Impr.,Coût,Conversions,Valeur de conv.,Coût/conv.,Taux de conv.", "Total\xa0: Compte"),
        ("4. März 2025", "Kampagne,Währungscode,Klicks,Impr.,Kosten,Conversions,Conv.-Wert,Kosten/Conv.,Conversionrate", "Gesamt: Konto"),
        ("4 marzo 2025", "Campagna,Codice valuta,Clic,Impr.,Costo,Conversioni,Valore conv.,Costo/conv.,Tasso di conversione", "Totale: account"),
    ],
)  # fmt: skip
def test_google_in_each_language(read, day, header, total):
    figures = 'EUR,12,1.500,"1.030,50","1,50","90,00",7,3'
    found = read(
        "Report", f"{day} - {day}", f"Status,{header}", f"on,A,{figures}", f"{total}, --,{figures}"
    )
    columns = ("date", *PAIR, "impressions", "cost", "n_bookings", "revenue", "signals")
    assert values(found, *columns) == [(MARCH_4, "A", "all", 12, 1500, 1030.5, 1.5, 90, None)]
    assert (found.platform, found.currency, reasons(found)) == (
        "Google Ads",
        "EUR",
        ["row of totals"],
    )


@pytest.mark.parametrize(
    "header",
    [
        "Inicio del informe,Fin del informe,Nombre de la campaña,Nombre del conjunto de anuncios,Importe gastado (EUR),Clics en el enlace,Compras,Valor de conversión de compras,Costo por compra",
        "Início dos relatórios,Término dos relatórios,Nome da campanha,Nome do conjunto de anúncios,Valor usado (EUR),Cliques no link,Compras,Valor de conversão da compra,Custo por resultado",
        "Début des rapports,Fin des rapports,Nom de la campagne,Nom de l’ensemble de publicités,Montant dépensé (EUR),Clics sur un lien,Achats,Valeur de conversion des achats,Coût par achat",
        "Berichtsbeginn,Berichtsende,Kampagnenname,Name der Anzeigengruppe,Ausgegebener Betrag (EUR),Link-Klicks,Käufe,Conversion-Wert für Käufe,Kosten pro Kauf",
        "Inizio dei report,Fine dei report,Nome della campagna,Nome del gruppo di inserzioni,Importo speso (EUR),Clic sul link,Acquisti,Valore di conversione degli acquisti,Costo per acquisto",
    ],
)  # fmt: skip
def test_meta_in_each_language(read, header):
    days = "2025-03-04,2025-03-04"
    found = read(
        header, f"{days},,,9.5,15,1,40,9.5", f"{days},A,x,7.5,12,1,40,7.5", f"{days},A,y,2,3,,,"
    )
    assert values(found, "date", *PAIR, "cost", "n_bookings", "revenue", "signals") == [
        (MARCH_4, "A", "x", 12, 7.5, 1, 40, None),
        (MARCH_4, "A", "y", 3, 2, 0, 0, None),
    ]
    assert (found.platform, found.currency, reasons(found)) == ("Meta", "EUR", ["row of totals"])


@pytest.mark.parametrize(
    ("title", "name"),
    [
        (['"March 4, 2025 - March 4, 2025"'], "report 2025-03-05.csv"),
        (["Campaign report", "Mar 4, 2025"], "report.csv"),
        (["Generated on 5 March 2025", "Date range: 2025-03-04 to 2025-03-04"], "report.csv"),
        (["Downloaded 2025-03-05"], "ads_2025_03_04.csv"),
        ([], "ads-20250304.csv"),
        ([], "Acme-Campaigns-Mar-4-2025-Mar-4-2025.csv"),
        ([], "account 112 - 4 marzo 2025 (1).csv"),
        ([], "2025-03-04/ads.csv"),
    ],
)
def test_the_day_in_the_title_or_else_the_name(read, title, name):
    found = read(*title, "Campaign,Clicks,Conversions", "A,5,1", name=name)
    assert values(found, "date") == [(MARCH_4,)]


def test_a_day_that_is_missing_or_ambiguous_is_refused(read):
    rows = ("Campaign,Clicks,Conversions", "A,5,1")
    with pytest.raises(UserError, match=r"(?s)no column ymd.*put that day in its name"):
        read(*rows)
    with pytest.raises(UserError, match="date_order"):
        read(*rows, name="04.03.2025.csv")
    assert read(*rows, name="04.03.2025.csv", date_order="day-first").last_date == MARCH_4


def test_a_day_spelled_in_the_title_or_name_settles_the_order_of_a_dates_parts(read):
    rows = ("Day,Campaign,Clicks,Conversions", "3/4/2025,A,5,1")
    assert read("4 March 2025 - 4 March 2025", *rows).last_date == MARCH_4
    assert read(*rows, name="Acme-Apr-3-2025.csv").last_date == date(2025, 4, 3)


def test_a_campaigns_own_dates_are_no_period(read):
    header = "Campaign,Start date,End date,Clicks,Conversions"
    assert read("4 March 2025", header, "A,2024-01-01, --,5,1").last_date == MARCH_4


@pytest.mark.parametrize(
    ("lines", "columns"),
    [
        (['"March 1, 2025 - March 4, 2025"', "Campaign,Clicks,Conv.", "A,5,1"], {}),
        (["1 - 4 March 2025", "Campaign,Clicks,Conv.", "A,5,1"], {}),
        (["March 1-4, 2025", "Campaign,Clicks,Conv.", "A,5,1"], {}),
        (["Start: 2025-03-01", "End: 2025-03-04", "Campaign,Clicks,Conv.", "A,5,1"], {}),
        (["All time", "Campaign,Clicks,Conv.", "A,5,1"], {}),
        (["Week,Campaign,Clicks,Conv.", "2025-03-03,A,5,1"], {}),
        (["Week,Campaign,Clicks,Conv.", "2025-03-03,A,5,1"], {"date": "Week"}),
        (["TimePeriod,Clicks,Conv.", "2025-03-02,5,1", "2025-03-09,5,1"], {}),
        (["Report Aggregation: Monthly", "TimePeriod,Clicks,Conv.", "2025-03-01,5,1"], {}),
        (["Reporting starts,Reporting ends,Clicks,Results", "2025-03-01,2025-03-04,5,1"], {}),
        (["Start Date,End Date,Campaign,Clicks,Orders", "2025-03-01,2025-03-04,A,5,1"], {"date": "Start Date"}),
        (["Start Date,End Date,Campaign,Clicks,Orders", "2025-03-01,2025-03-04,A,5,1"], {"date": "End Date"}),
    ],
)  # fmt: skip
def test_a_report_over_periods_is_refused_whatever_its_name_or_settings(read, lines, columns):
    with pytest.raises(UserError, match="not a daily report"):
        read(*lines, name="ads-2025-03-05.csv", columns=columns)


@pytest.mark.parametrize(
    "name", ["20250301-20250304", "1-4 March 2025", "Mar 1 - Mar 4, 2025", "March 2025"]
)
def test_a_period_in_the_name_is_refused(read, name):
    with pytest.raises(UserError, match="not a daily report"):
        read("Campaign,Clicks,Conv.", "A,5,1", name=f"ads_{name}.csv")


@pytest.mark.parametrize(
    "totals",
    [
        ["2025-03-04,Total: Account, --, --, --,99,0"],
        ["2025-03-04,Total - Search,,,,99,0"],
        ["2025-03-04,,,,Total: Keywords,99,0"],
        ["Total of 3 results,-,-,-,-,60,0"],
        ["-,-,Total of 3 results,-,-,60,0"],
        ["2025-03-04,,,,,60,0"],
        [",,,,,60,0"],
        ["2025-03-04,,Total,,,99,0"],
        ["2025-03-04,,A Total,,,60,0"],
        ["2025-03-04,,A,x,Total,30,0", "2025-03-04,,A,y,Total,30,0"],
        ["2025-03-04,,A,All,All,60,0", "2025-03-04,,A,x,All,30,0", "2025-03-04,,A,y,All,30,0"],
        ["All,,A,x,shoes,10,0"],
    ],
)
def test_totals_in_any_column(read, totals):
    rows = [
        "2025-03-04,on,A,x,shoes,10,0",
        "2025-03-04,on,A,x,hats,20,0",
        "2025-03-04,on,A,y,hats,30,0",
    ]
    found = read("Day,Status,Campaign,Ad group,Keyword,Clicks,Conversions", *rows, *totals)
    assert values(found, "n_clickouts") == [(10,), (20,), (30,)]
    assert reasons(found) == ["row of totals"] * len(totals)


def test_names_that_only_sound_like_totals_or_like_nothing(read):
    header = "Day,Campaign,Budget type,Keyword,Search term,Clicks,Conversions"
    rows = ["NA,Daily,colgate,a,1", "NA,Daily,colgate,total,2", "NA,Daily,colgate total,b,4"]
    rows += ["NA Total,Total,total,c,8", "NA Total,Total, --, --,16"]
    assert values(read(header, *(f"2025-03-04,{row},0" for row in rows)), *PAIR) == [
        ("NA", "colgate", 3),
        ("NA", "colgate total", 4),
        ("NA Total", "all", 16),
        ("NA Total", "total", 8),
    ]


@pytest.mark.parametrize("end", ["", "\n"])
@pytest.mark.parametrize(
    "footer",
    [
        ["", '"©2025 Microsoft Corporation. All rights reserved. "'],
        ["", "-----", "©2025 Microsoft Corporation"],
        ["", '"©2025 Microsoft Corporation",""', ""],
        [",,,", "©2025 Microsoft Corporation,,,"],
    ],
)
def test_a_footer_is_no_row(read, footer, end):
    found = read("Date,Campaign,Clicks,Conv.", "2025-03-04,A,5,1", *footer, end=end)
    assert (found.n_rows, len(found.table), reasons(found), found.warnings) == (1, 1, [], [])


def test_a_row_cut_in_its_first_cell_is_no_footer(read):
    found = read("Campaign,Date,Clicks,Conv.", "A,2025-03-04,5,1", "Bran", end="")
    assert reasons(found) == ["malformed row"]


@pytest.mark.parametrize(
    ("header", "row", "ids", "nouns"),
    [
        ("Campaign,Ad group,Keyword,Match type,Ad name", "A,x,k,Exact,1", ("A", "x | k | Exact"), ("campaign", "keyword")),
        ("Campaign,Ad group,Match type", "A,x,Exact", ("A", "x"), ("campaign", "ad group")),
        ("Ad name,Ad set name,Campaign name", "1.000,x,A", ("A", "x | 1.000"), ("campaign", "ad")),
        ("Keyword,Match type", "k,Exact", ("k | Exact", "all"), ("keyword", "advertiser")),
        ("Account name,Campaign", "Acme,A", ("Acme | A", "all"), ("campaign", "advertiser")),
        ("Campaign,Campaign ID", "A,17", ("17", "all"), ("campaign", "advertiser")),
        ("Campaign,Campaign ID", "A,1.2E+17", ("A", "all"), ("campaign", "advertiser")),
        ("hotel_id,Campaign", "7,A", ("7", "all"), ("hotel", "advertiser")),
    ],
)  # fmt: skip
def test_ids_are_made_of_the_levels(read, header, row, ids, nouns):
    found = read(f"Day,{header},Clicks,Conv.", f"2025-03-04,{row},5,1")
    labels = Labels(**found.labels)
    assert (values(found, *PAIR[:2]), (labels.hotel, labels.advertiser)) == ([ids], nouns)


@pytest.mark.parametrize(
    ("columns", "ids"),
    [
        ({"advertiser_id": ["Keyword", "Site"]}, ("A", "k | s")),
        ({"hotel_id": ["Site", "Campaign"], "advertiser_id": "Keyword"}, ("s | A", "k")),
        ({"hotel_id": "Campaign"}, ("A", "all")),
        ({"advertiser_id": []}, ("A", "all")),
        ({"advertiser_id": ["Ad set", "Ad"]}, ("A", "x | k")),
        ({"hotel_id": []}, ("all", "all")),
    ],
)
def test_settings_name_the_ids(read, columns, ids):
    header = "Day,Campaign,Ad group,Keyword,Site,Clicks,Conv."
    assert values(read(header, "2025-03-04,A,x,k,s,5,1", columns=columns), *PAIR[:2]) == [ids]


def test_a_rounded_part_of_an_id_is_refused(read):
    with pytest.raises(UserError, match="rounded its ids"):
        read("Day,Campaign,Ad set ID,Ad name,Clicks,Conv.", "2025-03-04,A,1.2E+17,x,5,1")


def test_settings_that_cannot_hold(read):
    with pytest.raises(UserError, match="no column 'Site'"):
        read(
            "Day,Campaign,Clicks,Conv.",
            "2025-03-04,A,5,1",
            columns={"advertiser_id": ["Campaign", "Site"]},
        )
    with pytest.raises(ValidationError, match="one column"):
        MarketReading(columns={"cost": ["Spend", "Fees"]})


def test_rows_with_no_known_id_are_added_only_over_a_known_segment(read):
    rows = ("2025-03-04,a,5,1", "2025-03-04,b,2,0")
    assert values(read("Day,Device,Clicks,Conv.", *rows), *PAIR) == [("all", "all", 7)]
    with pytest.raises(UserError, match='hotel_id = "Banner name"'):
        read("Day,Banner name,Clicks,Conv.", *rows)


names = (
    st.text('ab1.,"| -+[™º', min_size=1, max_size=6).map(str.strip).filter(lambda t: t.strip("-"))
)


@settings(derandomize=True, max_examples=40, deadline=None, database=None)
@given(st.lists(st.tuples(names, *[names | st.just("")] * 3), min_size=1, max_size=8, unique=True))
def test_ids_lead_back_to_the_exports_own_cells(read, pairs):
    header = ["Campaign", "Ad group", "Keyword", "Match type"]
    rows = [[*header, "Day", "Clicks", "Conv."], *([*p, "2025-03-04", 0, 0] for p in pairs)]
    found = read(as_text(rows), end="")
    labels = Labels(**found.labels)
    assert labels.id_headers == header
    assert sorted(tuple(labels.cells(*ids)) for ids in values(found, *PAIR[:2])) == sorted(pairs)


def test_metas_workbook_is_read_from_its_raw_sheet(tmp_path):
    header = ["Campaign name", "Day", "Link clicks", "Purchases"]
    book = openpyxl.Workbook()
    for name, day in (("Formatted Report", "All"), ("Raw Data Report", MARCH_4)):
        for row in (header, [2025, day, 5, 1]):
            (book[name] if name in book else book.create_sheet(name)).append(row)
    book.save(tmp_path / "a.xlsx")
    assert values(read_market_file(tmp_path / "a.xlsx", Options()), *PAIR) == [("2025", "all", 5)]


def test_unseen_characters_do_not_split_a_campaign(read):
    rows = ["2025-03-04,Caf\xe9 A,5,1", "2025-03-05,Cafe\u0301\xa0A\0,5,1"]
    assert values(read("Day,Campaign,Clicks,Conv.", *rows), "hotel_id") == [("Caf\xe9 A",)] * 2


def test_micros_and_qualified_conversions(read):
    header = "Date,Clicks,Conversions,ConversionsQualified,metrics.cost_micros,cpc_bid_micros"
    found = read(header, "2025-03-04,5,0,1.5,2500000,400000")
    assert values(found, "n_bookings", "cost", "bid", "signals") == [(1.5, 2.5, 0.4, None)]


def test_refunds_count(read):
    rows = ["A,sale,5,2,3.00,200", "A,refund,0,-1,-0.50,(80.00)", "B,refund,0,-1,0,-$60"]
    found = read("Day,Campaign,Kind,Clicks,Conv.,Cost,Revenue", *(f"2025-03-04,{r}" for r in rows))
    assert values(found, "n_bookings", "cost", "revenue") == [(1, 2.5, 120), (-1, 0, -60)]


def test_an_empty_cell_adds_nothing_to_a_sum_but_an_unreadable_one_voids_it(read):
    rows = ["A,5,1,40", "A,3,1,", "B,5,1,40", "B,3,1,ask", "C,5,1,", "C,3,1,"]
    found = read("Day,Ad name,Clicks,Purchases,Revenue", *(f"2025-03-04,{r}" for r in rows))
    assert values(found, "revenue") == [(40,), (None,), (None,)]


def test_results_that_are_views_or_clicks_are_no_bookings(read):
    rows = ["A,50,2,actions:offsite_conversion.fb_pixel_purchase", "B,40,40,actions:link_click"]
    rows += ["C,9,7000,Alcance", "D,30,3,Leads"]
    found = read(
        "Day,Ad name,Link clicks,Results,Result indicator", *(f"2025-03-04,{r}" for r in rows)
    )
    assert values(found, "n_bookings") == [(2,), (0,), (0,), (3,)]


@pytest.mark.parametrize(
    ("header", "cells", "code"),
    [
        ("Cost,Currency", "1.5,aud", "AUD"),
        ("Cost (£)", "1.5", "GBP"),
        ("Cost", "R$ 1.5", "BRL"),
        ("Cost", "$1.5", None),
    ],
)
def test_the_currency(read, header, cells, code):
    assert read(f"Day,Clicks,Conv.,{header}", f"2025-03-04,5,1,{cells}").currency == code
