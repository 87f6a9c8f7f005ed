import pytest
from playwright.sync_api import expect, sync_playwright

from tests.web.chromium import WINDOW, launch_options

expect.set_options(timeout=30_000)

# plotly.js always tries to add the styles of its maps, which no page needs.
REPORT_VIOLATIONS = """addEventListener("securitypolicyviolation", ({effectiveDirective, sourceFile}) => {
  if (effectiveDirective !== "style-src-elem" || !sourceFile.endsWith("plotly.js")) throw Error(effectiveDirective);
})"""


@pytest.fixture(scope="session")
def profile():
    """One for all tests, so that the chart library is compiled once."""
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch_persistent_context("", viewport=WINDOW, **launch_options()) as context,
    ):
        context.add_init_script(REPORT_VIOLATIONS)
        yield context


@pytest.fixture
def page(profile):
    """A fresh tab. A script error or a breach of the content security policy fails the test."""
    errors = []
    with profile.new_page() as tab:
        tab.on("pageerror", lambda error: errors.append(error))
        tab.on("console", lambda message: message.type == "error" and message.args and errors.append(message.text))
        yield tab
    profile.set_offline(False)
    assert errors == []


@pytest.fixture
def game(sqlite_server):
    return sqlite_server.game()
