"""Opens pages, and reads what they show."""

from playwright.sync_api import expect


def visit(page, game, path=""):
    page.goto(game.url.replace("/v1/", "/#/") + path)


def wait_for_page(page):
    page.evaluate("new Promise(requestAnimationFrame)")  # by then a new address has been noticed
    expect(page.locator("main")).to_have_attribute("aria-busy", "false")


def verdict(page):
    return page.get_by_role("region", name="Verdict").locator("strong")


def section(page, title):
    return page.get_by_role("region", name=title, exact=True)


def plot(page, label):
    """A plot, once it is drawn."""
    element = page.get_by_role("img", name=label, exact=True)
    element.scroll_into_view_if_needed()
    expect(element.locator(".xtick").first).to_be_attached()
    return element


def traces(page, label):
    """The points of each of a plot's traces. The last trace marks the anomalies."""
    drawn = plot(page, label).evaluate("plot => plot.data.map(({x, y}) => [x, y])")
    return [list(zip(*trace, strict=True)) for trace in drawn]


def point_at_mark(page, label):
    """Moves the mouse to a plot's last anomaly, and gives its place."""
    box = plot(page, label).locator(".point").last.bounding_box()
    place = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(*place)
    expect(page.locator(".hovertext")).to_be_visible()
    return place
