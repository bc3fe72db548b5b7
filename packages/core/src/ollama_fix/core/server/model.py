"""What one model on one server can do. Every version number is here.

A version that is hidden or unknown gets the newest behaviour.
"""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ollama_fix.core.server import parsers
from ollama_fix.core.server.modelfile import read_commands, read_parameters
from ollama_fix.core.server.template import Template, read_template
from ollama_fix.core.text.thinking_tags import tags_in_template
from ollama_fix.core.types.jsonio import Json

type Version = tuple[int, ...]
NEWEST: Version = (1 << 30,)

_USUAL_LEVELS = ("low", "medium", "high", "max")
# Other vendors' names, each with those that mean the same, the nearest first.
_LIKE_LEVELS = {
    "minimal": ("low",),
    **dict.fromkeys(("max", "xhigh", "ultra"), ("max", "xhigh", "high")),
}
_START_TOKENS = (
    *("<bos>", "<｜begin▁of▁sentence｜>", "<BOS_TOKEN>"),
    *("<|begin_of_text|>", "〈|EOS|〉", "<|startoftext|>"),
)
_SCHEMA_FEATURES = {
    "type lists": (0, 6, 6),
    "any enum": (0, 6, 6),
    "items": (0, 6, 6),
    "anyOf": (0, 11, 3),
    "properties": (0, 13, 5),
    "required": (0, 20, 0),
}
# Renderers that were run and keep a system message in mid-chat, and ones that abridge schemas.
_KEEP_LATE_SYSTEM = ("qwen3-vl", "deepseek3", "nemotron", "gemma4", "glm", "lfm2", "laguna")
_ABRIDGE_SCHEMAS = ("gemma4", "functiongemma")


def read_version(answer: Json | None) -> Version:
    found = re.match(r"v?(\d+)\.(\d+)\.(\d+)", str((answer or {}).get("version")))
    version = tuple(map(int, found.groups())) if found else NEWEST
    return version if any(version) else NEWEST  # a build from source says 0.0.0


@dataclass(frozen=True)
class ModelInfo:
    version: Version = NEWEST
    known: bool = False
    """`/api/show` answered."""
    cloud: bool = False
    mlx: bool = False
    max_window: int | None = None
    modelfile_window: int | None = None
    modelfile_limit: int | None = None
    stops: tuple[str, ...] = ()
    system: str = ""
    template_source: str = ""
    parser_name: str = ""
    renderer: str = ""
    weights: str = ""
    shape: tuple[Any, ...] = ()
    tools: bool = True
    thinking: bool = True
    levels: tuple[str, ...] | None = None
    """The model's own thinking levels, where the server lists them."""
    adds_start_token: bool = False
    vision: bool = False
    text_only: bool = False
    """The server lists the model's capabilities, and neither sight nor hearing is among them."""
    embedding: bool = False
    refuses_levels: bool = False
    refuses_render: bool = False
    refuses_raw: bool = False

    @classmethod
    def of_server(cls, answer: Json) -> ModelInfo:
        """What follows from `/api/version` alone."""
        return cls(read_version(answer))

    @classmethod
    def read(cls, model: str, version: Version, show: Json | None) -> ModelInfo:
        cloud = bool(re.search(r"[:-]cloud$", model, re.IGNORECASE))
        if not show:
            return cls(version, cloud=cloud)
        info, details = show.get("model_info") or {}, show.get("details") or {}
        source = show.get("template") or ""
        system = show.get("system") or ""
        lines = read_commands(show.get("modelfile") or "", source, system)
        parameters = read_parameters(show.get("parameters") or "")
        numbers = {key: int(v) for key, v in parameters if isinstance(v, int | float) and v >= 0}
        controls = (show.get("thinking") or {}).get("values")
        tokenizer = {info.get("tokenizer.ggml.pre"), info.get("tokenizer.ggml.model")}
        capabilities = show.get("capabilities") or ["tools"] * (".Tools" in source)
        harmony = details.get("family") in ("gptoss", "gpt-oss") and "<|start|>" in source
        harmony &= "{%" not in source  # with only a Jinja template, gpt-oss takes the native path
        return cls(
            version,
            known=True,
            cloud=cloud or bool(show.get("remote_host")),
            mlx=details.get("format") == "safetensors",
            max_window=info.get(f"{info.get('general.architecture')}.context_length"),
            modelfile_window=numbers.get("num_ctx"),
            modelfile_limit=numbers.get("num_predict"),
            stops=tuple(str(value) for key, value in parameters if key == "stop"),
            system=system,
            template_source=source,
            parser_name=lines.get("PARSER", "harmony" if harmony else "").replace(
                "passthrough", ""
            ),
            renderer=lines.get("RENDERER", ""),
            weights=lines.get("FROM", ""),
            shape=shape_of(details),
            tools="tools" in capabilities,
            thinking="thinking" in capabilities,
            levels=tuple(v for v in controls if isinstance(v, str)) if controls else None,
            adds_start_token=bool(
                info.get("tokenizer.ggml.add_bos_token") or tokenizer & {"lfm2", "gemma4"}
            ),
            vision="vision" in capabilities,
            text_only=bool(show.get("capabilities"))
            and {"vision", "audio"}.isdisjoint(capabilities),
            embedding="embedding" in capabilities,
        )

    @cached_property
    def parser(self) -> parsers.Parser:
        if self.cloud:
            return parsers.CLOUD
        if self.parser_name:
            return parsers.built_in(self.parser_name)
        if self.version >= (0, 30, 0) and "{%" in self.template_source and not self.renderer:
            return parsers.HIDDEN if self.mlx else parsers.NATIVE
        return parsers.GENERIC if self.known and not self.renderer else parsers.HIDDEN

    @cached_property
    def template(self) -> Template:
        """A guess, which stands where the server cannot render a probe."""
        if self.renderer:
            keeps = self.renderer.startswith(_KEEP_LATE_SYSTEM) or (
                self.renderer == "qwen3.5" and self.version < (0, 32, 12)
            )
            abridges = self.renderer.startswith(_ABRIDGE_SCHEMAS)
            return Template(
                shows_late_system=keeps, shows_calls=self.tools, picks_properties=abridges
            )
        if self.cloud or not self.template_source:
            return Template()
        if "{%" in self.template_source:
            tags = tags_in_template(self.template_source)
            return Template(shows_late_system=False, shows_calls=self.tools, thinking_tags=tags)
        return read_template(self.template_source)

    @property
    def has_window(self) -> bool:
        """The cloud and the MLX runner take any prompt up to the model's maximum."""
        return not (self.cloud or self.mlx)

    @property
    def refuses_to_cut(self) -> bool:
        return self.version >= (0, 12, 6)

    @property
    def stops_at_window(self) -> bool:
        """`shift:false` ends a reply there. From 0.30 it would reload the model for others."""
        return (0, 12, 6) <= self.version < (0, 30, 0)

    @property
    def constrains_output(self) -> bool:
        return not (self.cloud or self.mlx)

    @property
    def ignores_stop(self) -> bool:
        return self.mlx

    @property
    def reports_window(self) -> bool:
        return self.version >= (0, 10, 0)

    @property
    def renders_on_request(self) -> bool:
        """`_debug_render_only` returns the prompt. An older server would generate."""
        return self.version >= (0, 11, 5) and not (self.cloud or self.refuses_render)

    @property
    def generates_raw(self) -> bool:
        """A rendered prompt can be sent to `/api/generate`, and we can read what comes back."""
        return self.renders_on_request and self.parser.known and not self.refuses_raw

    @property
    def erases_control_tokens(self) -> bool:
        """llama-server leaves them out of the text, unless a parser asks for them."""
        return self.version >= (0, 30, 0) and not self.mlx

    @property
    def hangs_after_parser_error(self) -> bool:
        return self.version < (0, 32, 15) and self.parser.always_on and self.parser.raises

    def searches_the_web(self, api: str) -> bool:
        """Whether Ollama runs the `web_search` tool of "messages" or "responses" itself."""
        return self.version >= {"messages": (0, 18, 0), "responses": (0, 32, 10)}[api]

    @cached_property
    def schema_features(self) -> frozenset[str]:
        """The parts of JSON Schema that get from the request into the prompt."""
        return frozenset(name for name, since in _SCHEMA_FEATURES.items() if self.version >= since)

    @property
    def prints_structs(self) -> bool:
        """The template prints tools in Go's debug syntax, not as JSON."""
        template = self.template
        return self.version >= (0, 14, 0) and (
            template.prints_raw_function or (template.prints_raw_tool and self.version < (0, 30, 0))
        )

    @property
    def hidden_parameters(self) -> frozenset[str]:
        hides = self.renderer.startswith("gemma4") and self.version >= (0, 20, 6)
        names = ("type", "description", "properties", "required", "nullable")
        return frozenset(names if hides else ())

    def think_value(self, level: str | None) -> bool | str | None:
        """The `think` field for a level, or None to leave it out."""
        if level is None or self.version < (0, 9, 0):
            return None
        if level == "off":
            return None if self.version == (0, 12, 4) and not self.thinking else False
        if not self.thinking:
            return None
        since = (0, 11, 0) if self.parser is parsers.HARMONY else (0, 17, 7)
        if level == "on" or self.version < since or self.refuses_levels:
            return True
        taken = self.levels or _USUAL_LEVELS[: 3 if self.version < (0, 22, 0) else 4]
        if like := next((n for n in (level, *_LIKE_LEVELS.get(level, ())) if n in taken), None):
            return like
        # With a renderer that lists its levels, any other name means the model's default.
        takes_any = self.cloud or not self.known or (self.renderer and self.levels is not None)
        return level if takes_any else True

    def has_level(self, level: str) -> bool:
        """Whether the level changes how long the model thinks. Most know only on and off."""
        if self.levels is not None:
            return not {level, *_LIKE_LEVELS.get(level, ())}.isdisjoint(self.levels)
        reads_it = re.search(r"\.ThinkLevel|reasoning_effort", self.template_source)
        return self.parser is parsers.HARMONY or bool(reads_it) or not self.known

    @property
    def least_thinking(self) -> str:
        """gpt-oss cannot be told not to think."""
        return "low" if self.parser is parsers.HARMONY else "off"

    def as_raw_prompt(self, rendered: str) -> str:
        """The server drops a renderer's start token where the tokenizer adds one, unless raw."""
        if not (self.renderer and self.adds_start_token and self.erases_control_tokens):
            return rendered
        return rendered.removeprefix(next(filter(rendered.startswith, _START_TOKENS), ""))

    def thinks(self, think: bool | str | None) -> bool:
        """Whether the server sets thinking apart, given this `think` field."""
        by_default = self.version >= (0, 12, 4)
        return self.thinking and (by_default if think is None else bool(think))

    def may_skip_format(self, think: bool | str | None) -> bool:
        """Whether `format` takes hold only after some thinking, and so perhaps never."""
        if self.version < (0, 12, 4) or self.parser.constrains or self.cloud or not self.thinking:
            return False
        fixed = (0, 21, 1) if self.parser_name == "gemma4" else (0, 31, 2)
        return self.thinks(think) or (self.parser.always_on and self.version < fixed)

    def known_faults(self) -> list[str]:
        """What this version gets wrong, for `ollama-fix doctor`."""
        faults = {
            "cuts prompts even when told not to": not self.refuses_to_cut,
            "does not report the window in use": not self.reports_window,
            "cannot show the prompt that it renders": not self.renders_on_request,
            "drops nested tool schemas": "required" not in self.schema_features,
            "prints tools as Go structs in some templates": self.version >= (0, 14, 0),
            "can hang after a parser error": self.version < (0, 32, 15),
            "turns quoted examples into calls": True,
        }
        return [fault for fault, present in faults.items() if present]


def shape_of(details: Json) -> tuple[Any, ...]:
    """Models that share their weights agree in these details."""
    return tuple(details.get(key) for key in ("family", "parameter_size", "quantization_level"))
