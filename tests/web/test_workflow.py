"""A QA lead's morning: from a red build to a triaged incident."""

import re

import pytest
from playwright.sync_api import expect

from tests.plays import NAN, shop
from tests.web.reading import plot, section, verdict, visit

SEED = 2**64 - 59  # which a JavaScript number would round
RULES = {"detectors": [], "rules": [{"variable": "gold", "max_step": 500}]}


@pytest.fixture
def game(game):
    """A green build, and a red one in which a quest pays too much."""
    game.ok("PUT", "/profiles/limits", RULES)
    quest = {"cause": "quest", "changes": {"gold": 9000}, "context": {"quest": "dragon"}}
    game.send("old", [*shop(), {"changes": {"gems": 1}}], build="1.0", profile="limits")
    game.send("honest", shop(), build="nightly/7", profile="limits")
    game.send("rich", [*shop(), quest, *shop(20)], build="nightly/7", profile="limits", meta={"seed": SEED})
    return game


def test_from_a_red_build_to_a_triaged_incident(page, game):
    visit(page, game)
    expect(verdict(page)).to_have_text("Fail")
    page.get_by_role("link", name="Latest build: nightly/7").click()
    expect(section(page, "Worst sessions").locator("tbody tr")).to_contain_text(["rich", "honest"])
    section(page, "New incidents").get_by_role("link", name="gold: broken rule on quest").click()

    expect(verdict(page)).to_have_text("Critical")
    examples = section(page, "Examples")
    expect(examples).to_contain_text(f'{{"seed":{SEED}}}')
    expect(examples).to_contain_text('{"quest":"dragon"}')
    expect(examples.locator("mark")).to_have_text("+9,000")
    examples.get_by_role("link", name="Explain with plots").click()
    plot(page, "Changes of gold")
    page.get_by_role("link", name="Triage its incident").click()

    page.get_by_label("Note").fill("the dragon's hoard")
    page.get_by_role("button", name="Mark expected").click()
    expect(page.get_by_role("button", name="Mark expected")).to_have_attribute("aria-pressed", "true")
    [incident] = game.get("/incidents")["items"]
    assert (incident["status"], incident["note"], incident["range"]) == ("expected", "the dragon's hoard", [0, 18000])
    page.get_by_role("link", name="Builds").click()
    expect(verdict(page)).to_have_text("Pass")


def test_an_expected_incident_that_still_counts_says_so(page, game):
    path = f"/incidents/{game.get('/incidents')['items'][0]['id']}"
    visit(page, game, "/incidents")
    for most, words in [(100, "Beyond expected"), (100_000, "Expected")]:
        game.ok("PATCH", path, {"status": "expected", "range": [0, most]})
        page.reload()
        expect(page.locator("tbody .badge").last).to_have_text(words)


def test_each_decision_and_a_range_of_ones_own(page, game):
    path = f"/incidents/{game.get('/incidents')['items'][0]['id']}"
    visit(page, game, path)
    outcome = section(page, "Triage").get_by_role("status")
    for button, status in [("Confirm", "confirmed"), ("Resolve", "resolved"), ("Leave open", "open")]:
        page.get_by_role("button", name=button).click()
        expect(outcome).to_contain_text(f"Now {status}")
        assert game.get(path)["status"] == status

    page.get_by_label("Expected sizes from").fill("700")
    page.keyboard.press("Enter")
    expect(outcome).to_contain_text("give both ends")
    page.get_by_label("to", exact=True).fill("600")
    page.keyboard.press("Enter")
    expect(outcome).to_contain_text("give the lower end first")
    page.get_by_label("to", exact=True).fill("800")
    page.keyboard.press("Enter")
    expect(outcome).to_contain_text("Now expected")
    expect(verdict(page)).to_have_text("Critical")  # 9,000 is outside

    page.get_by_label("Note").fill("only small quests")
    page.get_by_role("button", name="Save note").click()
    expect(outcome).to_have_text("The note is saved.")
    assert [game.get(path)[field] for field in ("status", "range", "note")] == [
        "expected",
        [700, 800],
        "only small quests",
    ]


def test_the_keyboard_alone_is_enough(page, game):
    def tab_to(target):
        expect(target).to_be_visible()
        for _ in range(30):
            page.keyboard.press("Tab")
            if target.evaluate("target => target === document.activeElement"):
                return
        pytest.fail(f"Tab never reaches {target}")

    visit(page, game)
    for role, name in [("link", "Latest build"), ("link", "gold: broken rule"), ("button", "Confirm")]:
        tab_to(page.get_by_role(role, name=name))
        page.keyboard.press("Enter")
    expect(section(page, "Verdict")).to_contain_text("Confirmed")
    expect(page.get_by_role("button", name="Confirm")).to_be_focused()

    visit(page, game, "/sessions")
    tab_to(page.get_by_label("Verdict"))
    page.keyboard.press("ArrowDown")
    expect(page.locator("tbody tr")).to_have_count(1)
    expect(page.get_by_label("Verdict")).to_be_focused()
    tab_to(page.get_by_role("link", name="rich"))
    page.keyboard.press("Enter")
    tab_to(page.get_by_role("button", name="Zoom in"))
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile(r"from=155&to=465"))


def test_builds_are_compared(page, game):
    game.send("broken", [NAN], build="1.0")
    visit(page, game)
    page.get_by_role("link", name="Compare nightly/7 with 1.0").click()
    expect(section(page, "Comparison").locator("tbody tr")).to_contain_text(["nightly/7", "1.0"])
    expect(section(page, "New incidents")).to_contain_text("gold: broken rule")
    expect(section(page, "Gone")).to_contain_text("gold: not finite")
    game.ok("DELETE", "/sessions/broken")
    expect(section(page, "Variables that stopped arriving")).to_contain_text("gems")

    page.get_by_label("Compare with").select_option("")
    expect(section(page, "Comparison")).to_have_count(0)


def test_a_baseline_is_made_from_a_build(page, game):
    visit(page, game, "/builds/1.0")
    page.get_by_role("button", name="Make baseline").click()
    page.get_by_label("Name").fill("release")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("learned from 601 events of 1 session")
    page.keyboard.press("Escape")
    page.get_by_role("link", name="Baselines").click()
    with page.expect_download() as export:
        page.get_by_role("button", name="Export").click()
    assert export.value.path().read_bytes() == game.call("GET", "/baselines/release/file").content


def test_long_lists_have_pages(page, game):
    for number in range(50):
        game.send(f"bot-{number}", shop(1))
    visit(page, game, "/sessions")
    page.get_by_role("link", name="Next page").click()
    expect(page.locator("tbody tr")).to_contain_text(["rich", "honest", "old"])
    page.get_by_label("Build").select_option("1.0")
    expect(page.locator("tbody tr")).to_have_count(1)
    page.get_by_label("Verdict").select_option("fail")
    expect(page.get_by_text("No sessions match these filters.")).to_be_visible()
