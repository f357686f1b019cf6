"""Telling when two titles are one."""

import re
import unicodedata


def title_key(title: str) -> str:
    """Its words alone, as hosts change the dashes, spaces and stars between them."""
    words = re.findall(r"[^\W_]+\+?", unicodedata.normalize("NFKC", title).casefold())
    return " ".join(words) or title
