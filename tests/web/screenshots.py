"""Retakes the pictures in docs/images: python -m tests.web.screenshots"""

import tempfile
from pathlib import Path

from glitchwatch.lab import demo
from tests.plays import shop
from tests.servers import Server
from tests.web.chromium import WINDOW, chromium
from tests.web.reading import visit, wait_for_page

IMAGES = Path(__file__).parents[2] / "docs/images"


def take(page, game, path, name, height):
    page.set_viewport_size(WINDOW | {"height": height})
    visit(page, game, path)
    wait_for_page(page)
    page.wait_for_selector(".xtick", state="attached")
    page.screenshot(path=IMAGES / name)


def main():
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(f"sqlite:///{folder}/store.db") as server,
        chromium() as browser,
    ):
        page = browser.new_page(device_scale_factor=1.25)
        demo.demonstrate("127.0.0.1", server.port)
        take(page, server.game(demo.GAME), f"/sessions/{demo.SESSION}", "session.png", 816)

        refund = {"changes": {"gold": 60, "potions": 3}}
        events = [{"values": {"gold": 15_000}}, *shop(), refund, *shop(30)]
        game = server.game("shop")
        game.send("bot-7", [event | {"entity": "p1"} for event in events])
        take(page, game, f"/sessions/bot-7/anomalies/{events.index(refund)}", "anomaly.png", 704)


if __name__ == "__main__":
    main()
