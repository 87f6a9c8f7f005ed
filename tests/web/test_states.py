"""Pages with no data, with new data, in trouble, and on a phone."""

import json
import shlex

import requests
from playwright.sync_api import expect

from tests.plays import NAN, shop
from tests.servers import Server
from tests.web.reading import plot, section, verdict, visit, wait_for_page


def test_the_first_command_works_and_its_game_appears(page, tmp_path):
    with Server(f"sqlite:///{tmp_path}/store.db") as server:
        page.goto(server.url)
        program, address, *options = shlex.split(page.locator("pre").inner_text().replace("\\\n", ""))
        assert (program, address.startswith(server.url)) == ("curl", True)
        assert options[:3] == ["-H", "Content-Type: application/json", "-d"]
        requests.post(address, json=json.loads(options[3])).raise_for_status()
        page.get_by_role("link", name="my-game").click()
        expect(verdict(page)).to_have_text("Fail")


def test_a_list_updates_without_losing_the_keyboard(page, game):
    game.send("first", shop(1))
    visit(page, game, "/sessions")
    page.get_by_role("link", name="first").focus()
    game.send("second", shop(1))
    expect(page.locator("tbody tr")).to_contain_text(["second", "first"])
    expect(page.get_by_role("link", name="first")).to_be_focused()


def test_a_list_fetches_the_chart_library_ahead_but_does_not_wait_for_it(page, game):
    game.send("s", [NAN])
    held = []
    page.route("**/static/plotly.js", lambda route: held.append(route))
    with page.expect_request("**/static/plotly.js"):
        page.goto(game.url.replace("/v1/", "/#/") + "/sessions", wait_until="commit")
    page.get_by_role("link", name="s", exact=True).click()
    expect(verdict(page)).to_have_text("Fail")
    [request] = held
    request.continue_()
    plot(page, "Plot of gold")


def test_loading_and_trouble_are_told(page, game):
    game.send("s", [NAN])
    held = []
    page.route("**/static/plotly.js", lambda route: route.abort())
    page.route("**/sessions/s/events?*", lambda route: held.append(route), times=1)
    with page.expect_request("**/sessions/s/events?*"):
        visit(page, game, "/sessions/s")
    expect(page.get_by_role("status", name="Loading")).to_be_visible()
    held[0].abort()
    expect(page.get_by_role("alert")).to_have_text("The service does not answer.")
    page.get_by_role("button", name="Try again").click()
    expect(verdict(page)).to_have_text("Fail")
    expect(section(page, "Timeline")).to_contain_text("chart library could not be loaded")

    for path, words in [
        ("/sessions/other", "no session 'other'"),
        ("/sessions/s/anomalies/9", "keeps no anomaly at event 9"),
        ("/nowhere", "no page at this address"),
        ("/sessions/100%", "no page at this address"),
    ]:
        visit(page, game, path)
        wait_for_page(page)
        expect(page.get_by_role("alert")).to_contain_text(words)


def test_no_page_is_wider_than_a_phone(page, game):
    long = "w" * 128
    events = [{"entity": long, "type": long, "cause": long, "values": {long: value}} for value in (1, 2, "NaN")]
    game.send(long, events, build=long, meta={long: long})
    game.send("other", events, build="other")
    incident = game.get("/incidents")["items"][0]["id"]
    page.set_viewport_size({"width": 360, "height": 740})
    for path in (
        *("/builds", f"/builds/{long}", f"/builds/other?against={long}", "/incidents", f"/incidents/{incident}"),
        *("/sessions", f"/sessions/{long}", f"/sessions/{long}/anomalies/2", "/baselines"),
    ):
        visit(page, game, path)
        wait_for_page(page)
        expect(page.get_by_role("alert")).to_have_count(0)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
