"""What a reservations file looks like. No column about a guest is known, so none is read."""

from pricing_assets.inputs.layout import CURRENCY, Field, Kind, Layout, fields_for
from pricing_assets.warehouse.schema import Column

_TYPES = {"id": "VARCHAR", "text": "VARCHAR", "date": "DATE", "money": "DOUBLE", "count": "BIGINT"}

# Our own header is the column's name. Then come Airbnb's, Booking.com's and Lodgify's in English,
# and the French, German, Spanish, Portuguese, Italian and Dutch ones. Earlier ones are preferred.
_COLUMNS: dict[str, tuple[Kind, str]] = {
    "reservation_id": (
        "id",
        "confirmation code, book number, reservation number, booking number, booking id, "
        "code de confirmation, numéro de réservation, bestätigungscode, buchungsnummer, "
        "código de confirmación, número de reserva, código de confirmação, número da reserva, "
        "codice di conferma, n° di prenotazione, bevestigingscode, reserveringsnummer, id",
    ),
    "unit": (
        "text",
        "listing, house name, property name, unit type, annonce, logement, inserat, anuncio, "
        "alojamiento, anúncio, annuncio, advertentie",
    ),
    "listing_id": ("id", "airbnb listing id"),
    "booked_on": (
        "date",
        "booked, booking date, date created, réservée, date de réservation, gebucht, gebucht am, "
        "buchungsdatum, reservada, reservado, fecha de reserva, fecha de la reserva, "
        "data da reserva, prenotata, prenotato, data di prenotazione, geboekt, gereserveerd, "
        "boekingsdatum, reserveringsdatum",
    ),
    "check_in": (
        "date",
        "start date, date arrival, check-in date, arrival, date de début, arrivée, startdatum, "
        "anreise, fecha de inicio, entrada, data de início, data di inizio, arrivo, begindatum",
    ),
    "check_out": (
        "date",
        "end date, date departure, check-out date, departure, date de fin, départ, enddatum, "
        "abreise, fecha de finalización, fecha de fin, salida, data de término, data de fim, "
        "saída, data di fine, partenza, einddatum",
    ),
    # Read only to tell day from month.
    "nights": ("count", "# of nights, duration (nights), # des nuits, nuits, nächte, noches"),
    "status": ("text", "statut, estado, stato"),
    "cancelled_on": ("date", "canceled on, cancellation date, date cancelled"),
    "revenue": ("money", "total amount, price, total payment, tarif, preis, precio, preço, prezzo"),
    "payout": (
        "money",
        "earnings, amount, revenus, montant, einkünfte, verdienste, betrag, ganancias, ingresos, "
        "importe, monto, ganhos, rendimentos, valor, guadagni, importo, inkomsten, bedrag",
    ),
    "rent": ("money", "room rates total"),
    "discount": ("money", "promotions total"),
    "cleaning_fee": (
        "money",
        "frais de ménage, reinigungsgebühr, gastos de limpieza, tarifa de limpieza, "
        "taxa de limpeza, costi di pulizia, spese di pulizia, schoonmaakkosten",
    ),
    "pet_fee": ("money", "frais pour les animaux, haustiergebühr, tarifa por mascotas"),
    "row_type": ("text", "type, typ, tipo"),
    "paid_on": ("date", "date, datum, fecha, data"),
}

RESERVATIONS = Layout(
    kind="reservations",
    section="cities",
    fields={
        name: Field(
            Column(name, _TYPES[kind], ""), kind, (name, *headers.split(", ")), is_private=True
        )
        for name, (kind, headers) in _COLUMNS.items()
    }
    | fields_for([CURRENCY]),
    needed=(("check_in",), ("check_out",)),
    max_rows=2_000_000,
    # An advertising report has a start and an end date too.
    telltale="r[eé]serv|book|buch|confirm|conferm|bestätig|bevestig|guest|check|arriv|night|listing",
)
