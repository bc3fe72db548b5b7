"""The hosted `web_search` tool, run through Ollama where Ollama itself would have run it."""

from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import ClassVar
from urllib.parse import urlsplit

from ollama_fix.core import (
    ChatRequest,
    Conversation,
    Event,
    Json,
    RefusalError,
    Reply,
    ServerError,
    Streaming,
    TextDelta,
    ThinkingDelta,
    ToolCall,
    ask,
    call,
)
from ollama_fix.gateway.text_route import TextRoute
from ollama_fix.gateway.wire import Wire, read

SEARCH = "web_search"
_MOST_SEARCHES = 3  # as in Ollama
_MOST_RESULTS = 5
_QUERY = {"type": "string", "description": "What to search for."}
_FUNCTION = {
    "name": SEARCH,
    "description": "Search the web for current information.",
    "parameters": {"type": "object", "properties": {"query": _QUERY}, "required": ["query"]},
}


class _Domains(Wire, kw_only=True):
    allowed_domains: list[str] = []
    blocked_domains: list[str] = []


class _Hosted(_Domains, kw_only=True):
    """The tool as Anthropic's clients write it. OpenAI's put the domains in `filters`."""

    max_uses: int = 0
    filters: _Domains | None = None


@dataclass(frozen=True)
class Search:
    id: str
    query: str
    results: list[Json] = field(default_factory=list)
    error: str = ""

    def as_text(self) -> str:
        pages = (
            f"Title: {r['title']}\nURL: {r['url']}\nContent: {r['content']}" for r in self.results
        )
        return (
            f"The search failed: {self.error}"
            if self.error
            else "\n\n".join(pages) or "No results."
        )


class ItemRoute(TextRoute):
    """A protocol whose reply is a list of items, among which a search can stand.

    A whole reply is built by playing the same events as a stream.
    """

    api: ClassVar[str]
    request: ChatRequest

    @abstractmethod
    def searched(self, search: Search) -> Iterable[Json]: ...

    def fixed_answer(self) -> Streaming[Json | bytes, None]:
        request, hosted = yield from self._offer_search(self.request)
        left = min(hosted.max_uses or _MOST_SEARCHES, _MOST_SEARCHES) if hosted else 0
        replies: list[Reply] = []
        while True:
            done = yield from self.converse(request, whole=not self.stream)
            replies.append(reply := done.reply)
            for event in () if self.stream else _as_events(reply):
                list(self.parts(event))
            wanted = [made for made in reply.tool_calls if left and made.name == SEARCH]
            if not (hosted and wanted):
                break
            messages = [*request.messages, replace(reply, tool_calls=wanted).to_message()]
            for made in wanted:
                search = yield from _search(made, hosted, allowed=left > 0)
                left = max(left - 1, 0)
                messages.append(
                    {"role": "tool", "tool_call_id": made.id, "content": search.as_text()}
                )
                for part in list(self.searched(search)) * self.stream:  # noqa: UP028
                    yield part
            tools = [tool for tool in request.tools or () if left or tool is not _FUNCTION]
            request = replace(request, messages=messages, tools=tools, tool_choice=None)
        yield from self.finish(replace(done, reply=_joined(replies)) if replies[1:] else done)

    def _offer_search(
        self, request: ChatRequest
    ) -> Conversation[tuple[ChatRequest, _Hosted | None]]:
        """The request with a function in place of the hosted tool, and that tool."""
        tools = list(request.tools or ())
        hosted = next((t for t in tools if str(t.get("type")).startswith(SEARCH)), None)
        if hosted is None or not (yield from self._can_search()):
            return request, None
        others = [tool for tool in tools if tool is not hosted and tool.get("name") != SEARCH]
        return replace(request, tools=[*others, _FUNCTION]), read(
            _Hosted, dict(hosted), "The search tool"
        )

    def _can_search(self) -> Conversation[bool]:
        gateway = self.gateway
        if not (yield from gateway.server.describe(self.request.model)).searches_the_web(self.api):
            return False
        if (is_on := gateway.cloud_is_on.get("")) is None:
            status = (yield from ask("/api/status")) or {}
            gateway.cloud_is_on.put("", is_on := not (status.get("cloud") or {}).get("disabled"))
        return is_on


def _as_events(reply: Reply) -> list[Event]:
    events: list[Event] = [ThinkingDelta(reply.thinking)] if reply.thinking else []
    return [*events, TextDelta(reply.content)] if reply.content else events


def _search(made: ToolCall, hosted: _Hosted, *, allowed: bool) -> Conversation[Search]:
    query = str(made.arguments.get("query") or "")
    if not (allowed and query):
        return Search(made.id, query, error="too many searches" if query else "there is no query")
    try:
        answer = yield from call(
            "/api/experimental/web_search", {"query": query, "max_results": _MOST_RESULTS}
        )
    except RefusalError as refusal:
        return Search(made.id, query, error=refusal.summary or "no answer")
    except ServerError:
        return Search(made.id, query, error="no answer")
    pages = [
        {key: str(r.get(key) or "") for key in ("title", "url", "content")}
        for r in answer.get("results") or ()
    ]
    return Search(made.id, query, [page for page in pages if _is_allowed(page["url"], hosted)])


def _is_allowed(url: str, hosted: _Hosted) -> bool:
    try:
        host = f".{urlsplit(url).hostname}"
    except ValueError:
        return False
    rules = hosted.filters or hosted
    allowed, blocked = (
        [host.endswith(f".{domain.partition('/')[0].lower()}") for domain in domains]
        for domains in (rules.allowed_domains, rules.blocked_domains)
    )
    return (any(allowed) or not allowed) and not any(blocked)


def _joined(replies: list[Reply]) -> Reply:
    """The last reply, with the other calls, the tokens and the findings of those before it."""
    *earlier, last = replies
    carried = [made for reply in earlier for made in reply.tool_calls if made.name != SEARCH]
    calls = [made for made in carried if made not in last.tool_calls] + last.tool_calls
    findings = tuple(finding for reply in replies for finding in reply.report.findings)
    return replace(
        last,
        tool_calls=calls,
        finish_reason="tool_calls"
        if calls and last.finish_reason == "stop"
        else last.finish_reason,
        stats=last.stats | {"eval_count": sum(reply.output_tokens for reply in replies)},
        report=replace(last.report, findings=findings),
    )
