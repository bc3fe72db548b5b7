"""How tools have to be written for one model on one server."""

from ollama_fix.core.server.model import ModelInfo
from ollama_fix.core.server.template import Template
from ollama_fix.core.tools.display import Style


def style_for(info: ModelInfo, template: Template) -> Style:
    unions = {"anyOf", "type lists"} if template.needs_plain_types else set()
    return Style(
        info.schema_features - unions,
        abridged=template.picks_properties,
        by_type=bool(info.hidden_parameters),  # both came with Gemma 4's reference renderer
        as_text=info.prints_structs,
        needs_types=info.parser.always_on,
        hidden=info.hidden_parameters,
        always_typed=template.needs_plain_types,
        shuffled=info.renderer == "qwen3-coder",
    )
