"""Descriptions and schemas for the tools that Anthropic defines, and that the client runs."""

from ollama_fix.core import Json


def _text(description: str) -> Json:
    return {"type": "string", "description": description}


def _whole(description: str) -> Json:
    return {"type": "integer", "description": description}


def _pair(description: str) -> Json:
    return {"type": "array", "items": {"type": "integer"}, "description": description}


def _one_of(*choices: str) -> Json:
    return {"type": "string", "enum": list(choices)}


def _object(*required: str, **properties: Json) -> Json:
    return {"type": "object", "properties": properties, "required": list(required)}


_EDITS = ("view", "create", "str_replace", "insert")
_EDITING = {
    "path": _text("The file or folder."),
    "view_range": _pair("For view: the first and the last line, from 1. -1 is the end."),
    "file_text": _text("For create: the whole text of the file."),
    "old_str": _text("For str_replace: the exact text to replace. It must occur once."),
    "new_str": _text("For str_replace: the text to put in its place."),
    "insert_line": _whole("For insert: the line after which to insert. 0 is the start."),
    "insert_text": _text("For insert: the text to insert."),
}
_ACTIONS = (
    *("screenshot", "key", "hold_key", "type", "cursor_position", "mouse_move", "scroll", "wait"),
    *("left_click", "right_click", "middle_click", "double_click", "triple_click"),
    *("left_click_drag", "left_mouse_down", "left_mouse_up", "zoom"),
)

BUILT_IN: dict[str, tuple[str, Json]] = {
    "bash": (
        "Run a command in a bash shell, which keeps its state between calls.",
        _object(
            command=_text("The command to run."),
            restart={"type": "boolean", "description": "Restart the shell, with no command."},
        ),
    ),
    "text_editor": (
        "View, create and edit files.",
        _object("command", "path", command=_one_of(*_EDITS, "undo_edit"), **_EDITING),
    ),
    "memory": (
        "Keep notes between conversations, as files under /memories.",
        _object(
            "command",
            command=_one_of(*_EDITS, "delete", "rename"),
            **_EDITING,
            old_path=_text("For rename: the present path."),
            new_path=_text("For rename: the new path."),
        ),
    ),
    "computer": (
        "Use a computer's mouse and keyboard, and take screenshots.",
        _object(
            "action",
            action=_one_of(*_ACTIONS),
            coordinate=_pair("The x and y of a click, move or scroll, in pixels."),
            start_coordinate=_pair("For left_click_drag: the x and y where it starts."),
            text=_text("For type: the text. For key: the keys, such as ctrl+s."),
            scroll_direction=_one_of("up", "down", "left", "right"),
            scroll_amount=_whole("For scroll: the number of clicks of the wheel."),
            duration={"type": "number", "description": "For wait and hold_key: seconds."},
            region=_pair("For zoom: left, top, right and bottom."),
        ),
    ),
}
