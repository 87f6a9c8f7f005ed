import os
import re
import signal
import socket
import subprocess
import sys
from pathlib import Path

import requests

DEMO = [str(Path(sys.executable).with_name("glitchwatch")), "demo"]


def test_the_demo_finds_its_bugs_beside_a_taken_port_and_ends_by_itself():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        output = subprocess.run([*DEMO, "--port", str(port)], capture_output=True, text=True, check=True).stdout
    assert int(re.search(r"Found (\d) of 6 planted bugs", output)[1]) >= 5
    assert "Verdict on the session: fail" in output
    assert f":{port}" not in output


def test_a_demo_that_stays_serves_its_session_and_leaves_nothing_behind(tmp_path):
    command, environment = [*DEMO, "--port", "0", "--stay"], {**os.environ, "TMPDIR": str(tmp_path)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as demo:
        try:
            address = next(line.split()[-1] for line in demo.stdout if line.startswith("Web UI"))
            assert any(line.startswith("Serving") for line in demo.stdout)
            assert requests.get(f"{address}v1/games/openttd/sessions/demo").json()["state"] == "closed"
            assert "text/html" in requests.get(address).headers["Content-Type"]
            assert list(tmp_path.glob("glitchwatch-demo-*"))
        finally:
            demo.send_signal(signal.SIGINT)
    assert demo.returncode == 0
    assert not list(tmp_path.glob("glitchwatch-demo-*"))
