"""`helm test`: the service is ready, wants a key, and stores a session."""

import json
import os
import uuid
from urllib.error import HTTPError
from urllib.request import Request, urlopen


def expect(status, method, path, key="", body=None):
    data = body and json.dumps(body).encode()
    request = Request(os.environ["URL"] + path, data, {"Authorization": f"Bearer {key}"}, method=method)
    try:
        response = urlopen(request, timeout=30)
    except HTTPError as refusal:
        response = refusal
    print(method, path, response.status)
    assert response.status == status, response.read()


expect(200, "GET", "/readyz")
expect(401, "GET", "/v1/games")
expect(200, "GET", "/v1/games", os.environ["READ_KEY"])
if admin := os.environ.get("ADMIN_KEY"):
    session = f"/v1/games/helm-test/sessions/{uuid.uuid4()}"
    expect(200, "POST", f"{session}/events", admin, {"events": [{"changes": {"gold": 1}}]})
    expect(200, "GET", session, os.environ["READ_KEY"])
    expect(204, "DELETE", session, admin)
