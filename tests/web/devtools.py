"""Drives Chromium over its DevTools pipe, without watching the page, for benchmarks.

Playwright turns on the Runtime domain, as an open console does. V8 then parses plotly.js three more times while it
runs it, which takes a third of a second that no user waits.
"""

import json
import os
import subprocess
import tempfile
from contextlib import contextmanager

from tests.web.chromium import WINDOW, program

FLAGS = (
    *("--headless", "--disable-gpu", "--no-first-run", "--remote-debugging-pipe"),
    *("--disable-background-networking", "--disable-component-update", "--disable-extensions"),
    *(["--no-sandbox"] if os.geteuid() == 0 else []),  # as root, Chromium starts only without it
)
WITH_PIPES = 'exec "$0" "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1'  # Chromium reads from 3 and writes to 4


class Tab:
    def __init__(self, browser):
        self._browser, self._session = browser, None
        target = self._call("Target.createTarget", url="about:blank")
        self._session = self._call("Target.attachToTarget", flatten=True, **target)["sessionId"]
        self._call("Emulation.setDeviceMetricsOverride", deviceScaleFactor=1, mobile=False, **WINDOW)

    def _call(self, method, in_tab=True, **params):
        session = {"sessionId": self._session} if in_tab and self._session else {}
        self._browser.stdin.write(json.dumps({"id": 1, "method": method, "params": params} | session).encode() + b"\0")
        self._browser.stdin.flush()
        while "id" not in (answer := self._receive()):  # the others are notifications
            pass
        assert "result" in answer and "exceptionDetails" not in answer["result"], answer
        return answer["result"]

    def _receive(self):
        message = bytearray()
        while (byte := self._browser.stdout.read(1)) != b"\0":
            assert byte, "Chromium has ended"
            message += byte
        return json.loads(message)

    def go(self, address):
        self._call("Page.navigate", url=address)

    def run(self, function, *arguments):
        """What a JavaScript function gives, once its promise is settled."""
        call = f"({function})(...{json.dumps(arguments)})"
        answer = self._call("Runtime.evaluate", expression=call, awaitPromise=True, returnByValue=True)
        return answer["result"]["value"]

    def cpu_seconds(self):
        """Of each of the browser's processes, by its id."""
        processes = self._call("SystemInfo.getProcessInfo", in_tab=False)["processInfo"]
        return {process["id"]: process["cpuTime"] for process in processes}


@contextmanager
def fresh_tab():
    """In a new browser, whose cache is empty. It ends when its pipe is closed."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        command = ["sh", "-c", WITH_PIPES, program(), *FLAGS, f"--user-data-dir={profile}", "about:blank"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as browser:
            yield Tab(browser)
