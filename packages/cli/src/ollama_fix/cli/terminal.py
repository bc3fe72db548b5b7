"""Print text from models and servers as text, never as markup or control codes."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text


def printable(text: str) -> str:
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)


def console(*, stderr: bool = False) -> Console:
    """In a pipe it is wide, so that lines survive being pasted."""
    result = Console(stderr=stderr, markup=False, highlight=False, emoji=False)
    if not result.is_terminal:
        result.width = max(result.width, 140)
    return result


def table(headers: Sequence[str], rows: Iterable[Sequence[str]], *, lines: bool = False) -> Table:
    result = Table(box=box.ASCII if lines else box.MARKDOWN, show_lines=lines)
    for header in headers:
        result.add_column(header, overflow="fold")
    for row in rows:
        result.add_row(*(Text(printable(cell)) for cell in row))
    return result
