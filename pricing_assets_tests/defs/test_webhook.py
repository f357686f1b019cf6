import time
from contextlib import suppress
from uuid import uuid4

import dagster as dg
import pytest

from pricing_assets.defs import tags
from pricing_assets.defs.chats import body_for
from pricing_assets.defs.webhook import deliver
from pricing_assets.errors import UserError
from pricing_assets_tests.webhook import webhook


def send(shop):
    return deliver(shop.instance, shop.project)


def test_a_failure_is_sent_until_it_is_accepted_and_then_no_more(shop):
    shop.drop("a", "x", "count<!here>.txt")
    [result] = shop.refresh()
    with webhook(500, 302) as (url, accepted):
        shop.settings(f'webhook_url = "{url}"')
        for status in (500, 302):
            with pytest.raises(UserError, match=f"answered {status}"):
                send(shop)
        assert [send(shop), send(shop)] == [1, 0]
    [message] = accepted
    assert (message["partition"], message["run_id"]) == ("a", result.run_id)
    assert message["text"].startswith("city a failed: count<!here>.txt is not a number")


def test_a_refused_message_waits_twice_as_long_each_time(shop, monkeypatch):
    start = time.time()

    def send_after(seconds):
        monkeypatch.setattr(time, "time", lambda: start + seconds)
        with suppress(UserError):
            return deliver(shop.instance, shop.project, "assets.py cannot be loaded.")
        return "refused"

    (shop.root / "assets.py").touch()
    with webhook(404, 429) as (url, accepted):
        shop.settings(f'webhook_url = "{url}"')
        outcomes = [send_after(seconds) for seconds in (0, 59, 61, 180, 182, 999)]
    assert outcomes == ["refused", 0, "refused", 0, 1, 0]
    assert [message["text"] for message in accepted] == ["assets.py cannot be loaded."]


def test_each_chat_gets_the_body_that_its_docs_ask_for():
    text = "a <!here> & @everyone"
    message = {"id": "1", "text": text, "partition": "a", "reason": text, "run_id": None}

    def body(host):
        return body_for(f"https://{host}/hook", message)

    assert body("example.com") == body("notslack.com") == message
    assert body("hooks.slack.com")["text"] == "a &lt;!here&gt; &amp; @everyone"
    assert body("chat.googleapis.com") == {"text": "a ‹!here› & @everyone"}
    assert body("discord.com") == {
        "content": f"```\n{text}\n```",
        "allowed_mentions": {"parse": []},
    }
    assert body_for("https://discord.com/hook/slack", message) == {"text": f"```\n{text}\n```"}
    assert len(body_for("https://discord.com/", {"text": "x" * 9999})["content"]) <= 2000
    for host in ("a.webhook.office.com", "a.logic.azure.com:443", "a.api.powerplatform.com"):
        [attachment] = body(host)["attachments"]
        assert body(host)["type"] == "message"
        assert attachment["contentType"] == "application/vnd.microsoft.card.adaptive"
        assert attachment["content"]["body"][0]["inlines"][0]["text"] == text


def test_a_killed_run_of_ours_is_sent_and_another_locations_is_not(shop):
    for run_tags in ({tags.SUBJECT: "listings", tags.PARTITION: "a"}, {tags.PARTITION: "a"}):
        run = shop.instance.add_run(dg.DagsterRun("job", str(uuid4()), tags=run_tags))
        shop.instance.report_run_failed(run, "The process is gone.")
    with webhook() as (url, accepted):
        shop.settings(f'webhook_url = "{url}"')
        send(shop)
    assert [message["reason"] for message in accepted] == ["The process is gone."]


def test_each_open_break_is_sent_once(shop):
    with webhook() as (url, accepted):
        shop.settings(f'webhook_url = "{url}"')
        for extras in (2, 3, 1, 3):
            shop.drop("a", extras, "extra.txt")
            shop.refresh()
            send(shop)
        shop.drop("a", 4, "extra.txt")
        shop.run(scale=2)  # a trial tells nobody
        send(shop)
    assert [(m["alert_id"], m["reason"]) for m in accepted] == [
        ("a1", "Extra <1>"),
        ("a2", "Extra <2>"),
    ]


def test_settings_that_stop_parsing_are_sent_to_the_last_known_address(shop):
    with webhook() as (url, accepted):
        shop.settings(f'webhook_url = "{url}"')
        send(shop)
        shop.settings("[cities.a")
        assert [send(shop), send(shop)] == [1, 0]
    assert "not valid UTF-8 TOML" in accepted[0]["text"]


def test_no_error_shows_the_address(shop):
    shop.settings('webhook_url = "htps://127.0.0.1/SECRET"')
    with pytest.raises(UserError, match="`webhook_url` cannot be") as mistyped:
        shop.sense()
    shop.run(scale=0)
    with webhook() as (url, _):
        shop.settings(f'webhook_url = "{url}"')
    with pytest.raises(UserError, match="could not be reached") as closed:
        send(shop)
    assert "SECRET" not in f"{mistyped.value} {closed.value}"
