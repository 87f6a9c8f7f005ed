"""A session's plots show what the game sent."""

import re
from itertools import groupby

from playwright.sync_api import expect

from tests.plays import NAN, shop
from tests.servers import Server
from tests.web.reading import plot, point_at_mark, section, traces, verdict, visit

RULE_ALONE = {"detectors": [], "rules": [{"variable": "gold", "max": 10**6}]}


def walk(entities, count):
    """Entities take turns, and each one's gold is the tick."""
    return [{"tick": tick, "entity": f"p{tick % entities}", "values": {"gold": tick}} for tick in range(count)]


def test_levels_are_rebuilt_from_readings_and_changes(page, game):
    events = [
        {"values": {"hp": 100}},
        {"changes": {"hp": -30}},
        {"values": {"hp": "NaN"}},
        {"changes": {"hp": -5}},  # from 70, since NaN is no reference
        {"values": {"hp": 100}, "resync": ["hp"]},
        {"despawn": True, "type": None},  # for every type
        {"changes": {"hp": 7}},  # a new life starts from nothing
        {"values": {"hp": True}, "type": "door"},
    ]
    game.send("s", [{"entity": "e", "type": "orc", "tick": 10 * n} | event for n, event in enumerate(events)])
    visit(page, game, "/sessions/s")
    line, marks = traces(page, "Plot of orc · hp")
    assert [list(points) for gap, points in groupby(line, lambda point: point[1] is None) if not gap] == [
        [(0, 100), (10, 70), (20, 70)],
        [(30, 65), (40, 65)],
        [(40, 100), (50, 100)],
        [(60, 7), (70, 7)],
    ]
    assert marks == [(20, 70)]
    assert traces(page, "Plot of door · hp")[0][0] == (70, 1)


def test_ticks_that_run_backwards_give_way_to_event_numbers(page, game):
    game.send("s", [{"tick": tick, "values": {"gold": gold}} for tick, gold in [(50, 1), (60, 2), (0, 3)]])
    visit(page, game, "/sessions/s")
    assert traces(page, "Plot of gold")[0][:3] == [(0, 1), (1, 2), (2, 3)]


def test_a_long_session_is_thinned_but_keeps_its_spike(page, game):
    events = walk(1, 31_000)
    events[20_001]["values"]["gold"] = 2**32
    game.ok("PUT", "/profiles/quiet", RULE_ALONE)
    game.send("s", events, batch=10_000, profile="quiet")
    visit(page, game, "/sessions/s")
    line, [(tick, level)] = traces(page, "Plot of gold")
    assert len(line) < 1500
    assert (line[0], line[-1]) == ((1000, 1000), (30_999, 30_999))
    assert (20_001, 2**32) in line
    assert (tick, level < 40_000) == (20_001, True), "the spike is marked at the edge, and flattens nothing"
    expect(plot(page, "Plot of gold")).to_contain_text("4,294,967,296")
    expect(section(page, "Timeline")).to_contain_text("the first 1,000 events are no longer kept")


def test_zoom_and_the_entity_filter_hold_for_all_plots_and_stay_in_the_address(page, game):
    events = walk(10, 401)
    for event in events:
        event["values"]["wood"] = "NaN" if event["tick"] in (19, 205) else 1
    game.ok("PUT", "/profiles/quiet", RULE_ALONE)
    game.send("s", events, profile="quiet")
    visit(page, game, "/sessions/s")
    listed = section(page, "Anomalies").get_by_role("listitem")
    expect(listed).to_have_count(2)
    expect(page.locator("figure h3")).to_have_text(["wood", "gold"])
    expect(page.locator(".legend")).to_contain_text("p9and 2 more")

    box = plot(page, "Plot of gold").locator(".nsewdrag").bounding_box()
    page.mouse.move(box["x"] + box["width"] / 4, box["y"] + 30)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] * 3 / 4, box["y"] + 30, steps=3)
    page.mouse.up()
    expect(listed).to_have_count(1)
    low, high = plot(page, "Plot of wood").evaluate("plot => plot.layout.xaxis.range")
    assert (round(low, -1), round(high, -1)) == (100, 300)

    plot(page, "Plot of gold").dblclick()
    expect(listed).to_have_count(2)
    page.get_by_role("button", name="Zoom in").click()

    page.get_by_label("Entity").select_option(label="p9")
    page.reload()
    expect(section(page, "Anomalies")).to_contain_text("No anomalies here.")
    line, _ = traces(page, "Plot of gold")
    assert {level % 10 for _, level in line} == {9}
    page.get_by_role("button", name="Reset zoom").click()
    expect(listed).to_contain_text(["p9 · tick 19"])

    page.mouse.click(*point_at_mark(page, "Plot of wood"))
    expect(page.get_by_role("heading", level=1)).to_have_text("wood: not finite at tick 19")


def test_an_anomaly_is_plotted_against_the_relation_that_it_broke(page, game):
    *_, last = game.send("s", [*shop(), {"changes": {"gold": 60, "potions": 3}}])
    finding = last["findings"][0]
    visit(page, game, "/sessions/s/anomalies/600")
    expect(section(page, "Verdict")).to_contain_text(finding["message"])
    names = (finding["related"][0], finding["variable"])
    _, ordinary, expected, observed = traces(page, f"{names[1]} against {names[0]}")

    def point(**changes):
        return tuple(changes[name] for name in names)

    assert {point(gold=-20 * n, potions=n) for n in range(1, 6)} <= set(ordinary)
    assert observed == [point(gold=60, potions=3)]
    assert [change for _, change in expected] == finding["expected"]
    page.get_by_role("link", name="Show in timeline").click()
    expect(section(page, "Timeline")).to_contain_text("events 560 to 600")


def test_an_open_session_is_followed_live(page, game):
    game.send("s", [{"changes": {"gold": 5}}] * 3)
    visit(page, game, "/sessions/s")
    expect(verdict(page)).to_have_text("Learning")
    game.send("s", [{"changes": {"gold": 5, "gems": 1}}, NAN])
    expect(verdict(page)).to_have_text("Fail")
    line, marks = traces(page, "Plot of gold")
    assert (line[:4], marks) == ([(0, 5), (1, 10), (2, 15), (3, 20)], [(4, 20)])
    plot(page, "Plot of gems")

    page.context.set_offline(True)
    expect(page.locator("#notice")).to_contain_text("Not up to date")
    game.ok("POST", "/sessions/s/close", {"outcome": "crashed"})
    page.context.set_offline(False)
    expect(page.locator(".facts")).to_contain_text("crashed")
    expect(page.locator("#notice")).to_be_empty()


def test_an_anomaly_outlives_its_events(page, tmp_path):
    with Server(f"sqlite:///{tmp_path}/store.db", "--kept-events", "5") as server:
        game = server.game()
        game.send("s", [NAN])
        visit(page, game, "/sessions/s")
        plot(page, "Plot of gold")
        game.send("s", [{"changes": {"gold": 1}}] * 20)
        expect(section(page, "Timeline")).to_contain_text("events 16 to 20")
        page.get_by_role("link", name=re.compile("event 0")).click()
        expect(section(page, "What it broke")).to_contain_text("no longer keeps the events")
        expect(page.locator("mark")).to_have_text("NaN")
