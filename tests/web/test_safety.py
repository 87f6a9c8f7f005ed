"""Keys, headers, and names that look like markup."""

import re
from urllib.parse import quote

import requests
from playwright.sync_api import expect

from tests.plays import NAN, shop
from tests.servers import Game, Server
from tests.web.reading import plot, point_at_mark, section, verdict, visit, wait_for_page

READER, ADMIN, SENDER = (f"{word}-0123456789abcdef" for word in ("reader", "admin", "sender"))
HOSTILE = """<img src=x onerror=alert(1)><a href="#x"><b>&lt;%{y}?"""


def test_keys(page, tmp_path):
    def enter(key):
        expect(page.get_by_label("API key")).to_be_focused()
        page.keyboard.type(f"{key}\n")

    keys = {"GLITCHWATCH_API_KEYS": f"{READER}:read,{ADMIN}:admin,{SENDER}:ingest"}
    with Server(f"sqlite:///{tmp_path}/store.db", environment=keys) as server:
        game, as_admin = server.game(), {"Authorization": f"Bearer {ADMIN}"}
        game.ok("POST", "/sessions/s/events", {"events": [*shop(5), NAN]}, headers=as_admin)
        addresses = []
        page.on("request", lambda request: addresses.append(request.url))

        visit(page, game, "/sessions/s")
        enter("wrong")
        expect(page.get_by_role("alert")).to_contain_text("does not know that key")
        enter(SENDER)
        expect(page.get_by_role("alert")).to_contain_text("needs a key with the scope read")
        enter(READER)
        expect(verdict(page)).to_have_text("Fail")
        assert page.evaluate("localStorage.length") == 0

        for button, path, name in [
            ("Anomalies CSV", "anomalies?format=csv", "s-anomalies.csv"),
            ("Anomalies JSONL", "anomalies?format=jsonl", "s-anomalies.jsonl"),
            ("Trace", "events?format=jsonl", "s.jsonl"),
        ]:
            with page.expect_download() as export:
                page.get_by_role("button", name=button).click()
            assert export.value.suggested_filename == name
            assert export.value.path().read_bytes() == game.call("GET", f"/sessions/s/{path}", headers=as_admin).content

        page.get_by_role("link", name="gold: not finite").click()
        page.get_by_role("button", name="Confirm").click()
        expect(section(page, "Triage")).to_contain_text("Not saved: this needs a key with the scope admin")
        page.get_by_role("button", name="Forget key").click()
        page.get_by_label("Remember it").check()
        page.get_by_label("API key").focus()
        enter(ADMIN)
        page.get_by_role("button", name="Confirm").click()
        expect(section(page, "Triage")).to_contain_text("Now confirmed")

        with page.context.new_page() as other_tab:
            visit(other_tab, game, "/incidents")
            expect(other_tab.locator("tbody")).to_contain_text("Confirmed")
        assert not [address for address in addresses if "0123456789abcdef" in address]


def test_hostile_names_stay_text(page, sqlite_server):
    def shows_text():
        wait_for_page(page)
        expect(page.locator("main")).to_contain_text(HOSTILE)
        assert page.locator("main img, main svg a, a[href='#x']").count() == 0

    name = quote(HOSTILE, safe="")
    game = Game(sqlite_server.url, name)
    names = {"entity": HOSTILE, "type": HOSTILE, "cause": HOSTILE, "context": {HOSTILE: HOSTILE}}
    events = [names | {"values": {HOSTILE: value, "__proto__": 1}} for value in (1, 2, "NaN", 3)]
    game.send(name, events, build=HOSTILE, meta={HOSTILE: 1})
    game.ok("PUT", f"/baselines/{name}", {"build": HOSTILE})
    incident = game.get("/incidents")["items"][0]["id"]
    game.ok("PATCH", f"/incidents/{incident}", {"note": f"</textarea>{HOSTILE}"})

    for path in ("", f"/builds/{name}", "/baselines", "/incidents", f"/incidents/{incident}", f"/sessions/{name}x"):
        visit(page, game, path)
        shows_text()
    page.get_by_role("link", name="Sessions").click()
    page.locator("td.main a").click()
    expect(page).to_have_title(f"{HOSTILE} · Glitchwatch")
    plot(page, f"Plot of {HOSTILE} · __proto__")
    point_at_mark(page, f"Plot of {HOSTILE} · {HOSTILE}")
    expect(page.locator(".hovertext")).to_contain_text(f"{HOSTILE}:")
    shows_text()
    section(page, "Anomalies").get_by_role("link").click()
    expect(plot(page, f"Changes of {HOSTILE}").locator(".ytitle")).to_have_text(f"change of {HOSTILE}")
    shows_text()


def test_files_have_strict_headers_and_all_but_the_page_are_cached(sqlite_server):
    index = requests.get(sqlite_server.url)
    main = re.search(r'src="(.*main\.js)"', index.text)[1]
    scripts = [requests.get(f"{sqlite_server.url}/{path}") for path in (main, "static/plotly.js")]
    for response in (index, *scripts):
        policy = response.headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy
        assert "unsafe" not in policy
        assert response.headers["X-Content-Type-Options"] == "nosniff"
    assert index.headers["Cache-Control"] == "no-cache"
    for script in scripts:
        assert script.headers["Content-Type"].startswith("text/javascript")
        assert "max-age" in script.headers["Cache-Control"]
        assert requests.get(script.url, headers={"If-None-Match": script.headers["ETag"]}).status_code == 304
    assert requests.get(f"{sqlite_server.url}/static/another-edition/js/main.js").status_code == 404


def test_the_chart_library_is_gzipped_for_those_who_take_it(sqlite_server):
    address = f"{sqlite_server.url}/static/plotly.js"
    packed, plain = (requests.get(address, headers={"Accept-Encoding": coding}) for coding in ("gzip", "identity"))
    assert packed.content == plain.content
    assert int(packed.headers["Content-Length"]) < int(plain.headers["Content-Length"]) / 2
