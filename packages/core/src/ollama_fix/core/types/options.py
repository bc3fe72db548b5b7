"""Ollama's sampling and runner options."""

from collections.abc import Mapping
from typing import Any

from ollama_fix.core.types.errors import InvalidRequestError
from ollama_fix.core.types.jsonio import Json

OPTION_NAMES = (
    *("num_ctx", "num_batch", "num_gpu", "main_gpu", "num_thread", "use_mmap", "num_keep"),
    *("num_predict", "max_tokens", "max_completion_tokens", "stop", "seed", "temperature"),
    *("top_k", "top_p", "min_p", "typical_p", "tfs_z", "mirostat", "mirostat_tau", "mirostat_eta"),
    *("repeat_last_n", "repeat_penalty", "presence_penalty", "frequency_penalty"),
)


def merge_options(*layers: Any) -> Json:
    """Options from several sets, where later ones win and None means unset."""
    options: Json = {}
    for layer in filter(None, layers):
        if hasattr(layer, "model_dump"):  # `ollama.Options`
            layer = layer.model_dump()
        if not isinstance(layer, Mapping):
            raise InvalidRequestError('`options` must be a dict, such as {"temperature": 0}.')
        given = {key: value for key, value in layer.items() if value is not None}
        for alias in ("max_tokens", "max_completion_tokens"):
            if alias in given:
                given["num_predict"] = given.pop(alias)
        options |= given
    if isinstance(options.get("stop"), str):
        options["stop"] = [options["stop"]]
    stops = options.get("stop", ())
    if not (isinstance(stops, list | tuple) and all(isinstance(stop, str) for stop in stops)):
        raise InvalidRequestError("The option `stop` must be a string or a list of strings.")
    for name in options.keys() & {"num_ctx", "num_predict"}:
        if type(options[name]) not in (int, float) or options[name] % 1:
            raise InvalidRequestError(f"The option `{name}` must be a whole number of tokens.")
        options[name] = int(options[name])
    if options.get("num_ctx", 1) <= 0:
        del options["num_ctx"]
    return options
