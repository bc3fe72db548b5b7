"""Import small real models from Hugging Face into a running Ollama, as a GGUF download arrives.

    python -m lab.real_models URL [granite4-350m] [granite3.3-2b] [smollm3-3b] [smollm2-1.7b]

Each keeps its maker's Jinja template and gets no Go template. Ollama 0.30 and later therefore
hands it to llama-server, and older versions guess a template, usually one without tools.
granite4-350m and smollm2-1.7b are also created as NAME-go, with a Go template that has tools.

  granite4-350m   calls tools well for its size, and is fast enough for hundreds of cases
  granite3.3-2b   marks calls with a special token; its template drops calls from the history
  smollm3-3b      thinks, and calls tools; its template drops calls from the history
  smollm2-1.7b    calls tools, and is what the tests marked `real_model` run

Needs gguf, numpy, httpx and huggingface_hub. The weights are stored as Q8_0.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import gguf
import numpy as np
from huggingface_hub import snapshot_download

from lab import upload

MODELS = {  # name: repository, architecture, pre-tokenizer
    "granite4-350m": ("ibm-granite/granite-4.0-350m", "granite", "dbrx"),
    "granite3.3-2b": ("ibm-granite/granite-3.3-2b-instruct", "granite", "refact"),
    "smollm3-3b": ("HuggingFaceTB/SmolLM3-3B", "smollm3", "llama-bpe"),
    "smollm2-1.7b": ("HuggingFaceTB/SmolLM2-1.7B-Instruct", "llama", "smollm"),
}
GRANITE4_GO = """<|start_of_role|>system<|end_of_role|>{{ if .System }}{{ .System }}{{ else if not .Tools }}You are a helpful assistant.{{ end }}{{ if .Tools }}{{ if .System }}

{{ end }}You are a helpful assistant with access to the tools below. You may call one or more of them.
<tools>{{ range .Tools }}
{{ json . }}{{ end }}
</tools>

For each call, return a JSON object within <tool_call></tool_call> tags:
<tool_call>
{"name": <function-name>, "arguments": <args-json-object>}
</tool_call>. If no tool fits the request, say so.{{ end }}<|end_of_text|>
{{ range .Messages }}{{ if eq .Role "user" }}<|start_of_role|>user<|end_of_role|>{{ .Content }}<|end_of_text|>
{{ else if eq .Role "tool" }}<|start_of_role|>user<|end_of_role|>
<tool_response>
{{ .Content }}
</tool_response><|end_of_text|>
{{ else if eq .Role "assistant" }}<|start_of_role|>assistant<|end_of_role|>{{ .Content }}{{ if .ToolCalls }}{{ range .ToolCalls }}<tool_call>
{"name": "{{ .Function.Name }}", "arguments": {{ json .Function.Arguments }}}
</tool_call>{{ end }}{{ end }}<|end_of_text|>
{{ end }}{{ end }}<|start_of_role|>assistant<|end_of_role|>"""
SMOLLM2_GO = """{{- if or .System .Tools }}<|im_start|>system
{{ .System }}{{ if .Tools }}
You have access to the following tools:
<tools>{{ json .Tools }}</tools>

To use a tool, write a JSON object between tags:
<tool_call>
{"name": <tool name>, "arguments": <JSON object>}
</tool_call>{{ end }}<|im_end|>
{{ end }}{{- range .Messages }}{{ if eq .Role "user" }}<|im_start|>user
{{ .Content }}<|im_end|>
{{ else if eq .Role "tool" }}<|im_start|>user
<tool_response>{{ .Content }}</tool_response><|im_end|>
{{ else if eq .Role "assistant" }}<|im_start|>assistant
{{ .Content }}{{ if .ToolCalls }}{{ range .ToolCalls }}<tool_call>
{"name": "{{ .Function.Name }}", "arguments": {{ json .Function.Arguments }}}
</tool_call>{{ end }}{{ end }}<|im_end|>
{{ end }}{{ end }}<|im_start|>assistant
"""
GO_TEMPLATES = {"granite4-350m": GRANITE4_GO, "smollm2-1.7b": SMOLLM2_GO}


def tensors(folder: Path) -> Iterator[tuple[str, np.ndarray]]:
    """The bfloat16 tensors of a checkpoint, as float32, under Llama's names."""
    for path in sorted(folder.glob("*.safetensors")):
        data = np.memmap(path, np.uint8, "r")
        start = 8 + int(data[:8].view("<u8")[0])
        header = json.loads(data[8:start].tobytes())
        header.pop("__metadata__", None)
        for name, entry in header.items():
            begin, end = (start + offset for offset in entry["data_offsets"])
            bits = data[begin:end].view("<u2").astype(np.uint32) << 16
            weights = bits.view(np.float32).reshape(entry["shape"])
            if "shared_mlp.input_linear" in name:
                for part, half in zip(("gate", "up"), np.split(weights, 2), strict=True):
                    yield name.replace("shared_mlp.input_linear", f"mlp.{part}_proj"), half
            else:
                yield name.replace("shared_mlp.output_linear", "mlp.down_proj"), weights


def add_tokenizer(writer: gguf.GGUFWriter, folder: Path, size: int, pre: str) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_text())
    tokens, kinds = [f"[PAD{i}]" for i in range(size)], [gguf.TokenType.UNUSED] * size
    for text, i in tokenizer["model"]["vocab"].items():
        tokens[i], kinds[i] = text, gguf.TokenType.NORMAL
    for added in tokenizer["added_tokens"]:
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        tokens[added["id"]], kinds[added["id"]] = added["content"], kind
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(pre)
    writer.add_token_list(tokens)
    writer.add_token_types(kinds)
    special = gguf.SpecialVocab(folder, load_merges=True)
    special.add_special_token["bos"] = False
    special.add_to_gguf(writer, quiet=True)


def convert(folder: Path, architecture: str, pre: str) -> gguf.GGUFWriter:
    config = json.loads((folder / "config.json").read_text())
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(None, architecture)
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    if architecture == "granite":
        writer.add_attention_scale(config["attention_multiplier"])
        writer.add_embedding_scale(config["embedding_multiplier"])
        writer.add_residual_scale(config["residual_multiplier"])
        writer.add_logit_scale(config["logits_scaling"])
    add_tokenizer(writer, folder, config["vocab_size"], pre)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, weights in tensors(folder):
        if count := heads.get(name.split(".")[-2]):  # GGUF interleaves the rotary halves
            weights = (
                weights.reshape(count, 2, -1, weights.shape[1])
                .swapaxes(1, 2)
                .reshape(weights.shape)
            )
        kind = (
            gguf.GGMLQuantizationType.Q8_0 if weights.ndim == 2 else gguf.GGMLQuantizationType.F32
        )
        writer.add_tensor(
            names.get_name(name, (".weight",)), gguf.quantize(weights, kind), raw_dtype=kind
        )
    return writer


def create(url: str, name: str) -> None:
    repository, architecture, pre = MODELS[name]
    folder = snapshot_download(
        repository, allow_patterns=["*.json", "*.txt", "*.jinja", "*.safetensors"]
    )
    files = upload.weights(url, convert(Path(folder), architecture, pre))
    upload.create(url, name, files)
    if name in GO_TEMPLATES:
        upload.create(url, f"{name}-go", files, template=GO_TEMPLATES[name])


def ensure(url: str, name: str) -> None:
    """Import a model, or the one that `NAME-go` comes with, unless the server has it."""
    if not upload.exists(url, name):
        create(url, name.removesuffix("-go"))


if __name__ == "__main__":
    for model in sys.argv[2:] or MODELS:
        create(sys.argv[1], model)
