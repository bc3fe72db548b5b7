"""Play each scene through a stock class and its drop-in, side by side."""

from ollama_fix.cli import terminal
from ollama_fix.cli.demo import playback
from ollama_fix.cli.demo.scenes import SCENES
from ollama_fix.cli.demo.sides import PAIRS, Seen, true_length
from ollama_fix.core import dumps


def compare(framework: str | None) -> None:
    pair = PAIRS[framework] if framework else next(p for p in PAIRS.values() if p.installed)
    recordings, rows = playback.load(), []
    with playback.serving(playback.replay(recordings)) as url:
        for scene in SCENES:
            stock, fixed = pair.ask(url, scene, False), pair.ask(url, scene, True)
            whole = true_length(url, scene) if scene.messages[1:] else 0
            rows.append((scene.title, _describe(stock, whole), _describe(fixed, whole)))
    out = terminal.console()
    out.print(
        f"These are recordings of a real Ollama {recordings['version']}, with scripted models. "
        "Both classes have just run against them."
    )
    out.print(terminal.table(("", pair.stock, pair.fixed), rows, lines=True))
    out.print("For a live agent on your own server: ollama-fix demo --model NAME")


def _describe(seen: Seen, prompt_tokens: int) -> str:
    if prompt_tokens:
        lost = ", and no error" if seen.tokens_read < prompt_tokens else ""
        return f"the model read {seen.tokens_read:,} of {prompt_tokens:,} tokens{lost}"
    lines = [f"CALL {name}({dumps(arguments)})" for name, arguments in seen.calls] or ["no call"]
    lines += [f"thinking: {seen.thinking}"] * bool(seen.thinking)
    return "\n".join(lines + [f"text: {seen.text}"] * bool(seen.text))
