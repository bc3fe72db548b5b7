"""One entry for each generation, whichever way it was asked for."""


def generations(requests):
    """`requests` are paths and bodies. A raw one gets the chat that was rendered for it."""
    sent, rendered = [], {}
    for path, body in requests:
        if body.get("_debug_render_only"):
            rendered = {k: v for k, v in body.items() if k in ("messages", "tools", "think")}
        elif path.endswith("/api/chat") and body.get("messages"):
            sent.append(body)
        elif path.endswith("/api/generate") and body.get("prompt"):
            sent.append(
                {k: v for k, v in body.items() if not (k == "think" and rendered)} | rendered
            )
            rendered = {}
    return sent
