import pytest
from playwright.sync_api import expect

from tests.web.chromium import chromium_with_profile

expect.set_options(timeout=30_000)

# plotly.js always tries to add the styles of its maps, which no page needs.
REPORT_VIOLATIONS = """addEventListener("securitypolicyviolation", ({effectiveDirective, sourceFile}) => {
  if (effectiveDirective !== "style-src-elem" || !sourceFile.endsWith("plotly.js")) throw Error(effectiveDirective);
})"""


@pytest.fixture(scope="module")  # no wider: while Playwright runs, other modules' tests could not start it
def browser(tmp_path_factory):
    """All tests share a profile, so that the chart library is compiled once."""
    with chromium_with_profile(tmp_path_factory.getbasetemp() / "chromium") as context:
        context.add_init_script(REPORT_VIOLATIONS)
        yield context


@pytest.fixture
def page(browser):
    """A fresh tab. A script error or a breach of the content security policy fails the test."""
    errors = []
    with browser.new_page() as tab:
        tab.on("pageerror", lambda error: errors.append(error))
        tab.on("console", lambda message: message.type == "error" and message.args and errors.append(message.text))
        yield tab
    browser.set_offline(False)
    assert errors == []


@pytest.fixture
def game(sqlite_server):
    return sqlite_server.game()
