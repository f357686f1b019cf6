"""The body that each kind of receiver takes. In all of them users' text stays text."""

import html
from typing import Any
from urllib.parse import urlsplit

Message = dict[str, Any]

_DISCORD_CHARACTERS = 2_000
_CHAT_CHARACTERS = 4_000  # well within the limits of Slack, Google Chat and Teams


def body_for(url: str, message: Message) -> Message:
    host, text = urlsplit(url).hostname or "", message["text"]

    def is_at(*domains: str) -> bool:
        return any(host == domain or host.endswith(f".{domain}") for domain in domains)

    if is_at("slack.com", "slack-gov.com"):
        # Slack reads angle brackets as links and mentions. Its workflows may use any field.
        return message | {"text": html.escape(text[:_CHAT_CHARACTERS], quote=False)}
    if is_at("discord.com", "discordapp.com"):
        if urlsplit(url).path.endswith("/slack"):  # its address for Slack's kind of body
            return {"text": _code(text, _DISCORD_CHARACTERS)}
        return {"content": _code(text, _DISCORD_CHARACTERS), "allowed_mentions": {"parse": []}}
    if is_at("chat.googleapis.com"):
        # It refuses any other field, and has no escape for a mention such as <users/all>.
        return {"text": text[:_CHAT_CHARACTERS].replace("<", "‹").replace(">", "›")}
    if is_at("webhook.office.com"):
        return _adaptive_card(text)
    if is_at("logic.azure.com", "api.powerplatform.com"):
        return message | _adaptive_card(text)  # Teams' workflows, or any other flow
    return message


def _code(text: str, most: int) -> str:
    """A Markdown code block, in which nothing is a link."""
    frame = "```\n{}\n```"
    return frame.format(text.replace("`", "'")[: most - len(frame)])


def _adaptive_card(text: str) -> Message:
    """A TextRun, unlike a TextBlock, is not read as Markdown."""
    inline = {"type": "TextRun", "text": text[:_CHAT_CHARACTERS]}
    card = {
        "$schema": "http://adaptivecards.io/schemas/adaptive-card.json",
        "type": "AdaptiveCard",
        "version": "1.2",
        "body": [{"type": "RichTextBlock", "inlines": [inline]}],
    }
    attachment = {"contentType": "application/vnd.microsoft.card.adaptive", "content": card}
    return {"type": "message", "attachments": [attachment]}
