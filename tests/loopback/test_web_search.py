"""The hosted `web_search` tool. The server and its search results are scripted."""

import json

import httpx
import pytest

from tests.support.interfaces import proxy_to
from tests.support.scripted import refuses, reply, says
from tests.support.tools import bare, user

SEARCH = "/api/experimental/web_search"
PAGES = [
    {"title": "Tides", "url": "https://tides.example/oban", "content": "HIGH AT SIX"},
    {"title": "Spam", "url": "https://spam.example/", "content": "BUY NOW"},
]
REQUESTS = {
    "/v1/messages": {
        "messages": [user()],
        "max_tokens": 99,
        "tools": [
            {
                "type": "web_search_20250305",
                "name": "web_search",
                "blocked_domains": ["spam.example"],
            }
        ],
    },
    "/v1/responses": {
        "input": "?",
        "tools": [{"type": "web_search", "filters": {"allowed_domains": ["tides.example"]}}],
    },
}
pytestmark = [
    pytest.mark.parametrize("path", REQUESTS),
    pytest.mark.parametrize("stream", [False, True], ids=["whole", "stream"]),
]


@pytest.fixture
def ask(scripted, path, stream):
    scripted.version = "0.33.0"
    scripted.chats = [says(bare("web_search", query="Oban tides")), says("At six.")]
    scripted.routes[SEARCH] = reply(json.dumps({"results": PAGES}).encode())
    body = REQUESTS[path] | {"model": "m", "stream": stream}
    with proxy_to(scripted.url) as url:
        yield lambda: httpx.post(url + path, json=body).raise_for_status().text


def test_it_runs_through_ollama(scripted, ask):
    answer = ask()
    assert all(part in answer for part in ("Oban tides", "At six."))
    result = scripted.sent[-1]["messages"][-1]["content"]
    assert ("HIGH AT SIX" in result, "BUY NOW" in result) == (True, False)


def test_a_failed_search_is_told_to_the_model(scripted, ask):
    scripted.routes[SEARCH] = refuses(401, "unauthorized")
    assert "At six." in ask()
    assert "The search failed" in scripted.sent[-1]["messages"][-1]["content"]


def test_with_the_cloud_off_it_is_left_out_and_reported(scripted, ask):
    scripted.routes["/api/status"] = reply(b'{"cloud": {"disabled": true}}')
    scripted.chats = [says("No idea.")]
    assert "tool_left_out" in ask()
    assert SEARCH not in scripted.paths
