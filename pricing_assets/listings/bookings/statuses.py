"""What the platforms' words for the state of a reservation mean."""

import re
import unicodedata

CONFIRMED, CANCELLED, BLOCKED = "confirmed", "cancelled", "blocked"
REQUESTED, ADJUSTMENT = "requested", "adjustment"

# The first that matches counts. Airbnb tells of a confirmed stay's progress in its status, as in
# "Trip change requested" and "Awaiting guest review", so those come before requests.
_STATUSES = (
    (CONFIRMED, r"(cancell?ation|annulation) (request|pending|demand)|demande d.annulation"),
    (
        CANCELLED,
        r"cancel|an+ul|storn|declin|denied|no.?show|refus|abgelehnt|rechaz|recus|rifiut|geweigerd",
    ),
    (
        CONFIRMED,
        r"change|modifi|änderung|cambio|altera|wijzig|review|commentaire|bewert|evalua|reseña|"
        r"valora|avali|recensi",
    ),
    (
        REQUESTED,
        r"^(open|pending|tentative|request(ed)?|expired|option|quote|en attente)$|[ie]nquiry|"
        r"unconfirmed|not confirmed|awaiting payment|demande|anfrage|ausstehend|solicit|pendi?ente|"
        r"richiesta|aanvraag",
    ),
    (BLOCKED, r"block|closed|not available|unavailable|owner|maintenance|bloq|blocc|geblok"),
    (
        CONFIRMED,
        r"^ok$|confirm|conferm|bestätigt|bevestigd|accept|booked|reserv|paid|complete|check|"
        r"guest|hosting|arriv|voyageur|séjour|gast|anreise|abreise|aufenthalt|hu[eé]sped|viajero|"
        r"estancia|estad[ií]a|llega|hósped|hosped|chega|ospit|soggiorno|verblijf|aankomst",
    ),
)
_ROW_TYPES = (
    (
        CONFIRMED,
        r"^(r[eé]servation|buchung|reservierung|reserva|prenotazione|reservering|boeking)$",
    ),
    (ADJUSTMENT, r"^(adjustment|ajustement|anpassung|ajuste|rettifica|aanpassing)$"),
    (BLOCKED, r"^(closed ?period|block(ed)?)$"),
)


def status_of(text: str) -> str | None:
    return _first_match(_STATUSES, text)


def row_type_of(text: str) -> str | None:
    """None for the payouts, taxes and resolutions that lie between the stays of a statement."""
    return _first_match(_ROW_TYPES, text)


def _first_match(meanings: tuple[tuple[str, str], ...], text: str) -> str | None:
    plain = unicodedata.normalize("NFKC", text).casefold()
    return next((meaning for meaning, pattern in meanings if re.search(pattern, plain)), None)
