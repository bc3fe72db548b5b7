"""Import a real embedding model, all-MiniLM-L6-v2 (512 tokens), into a running Ollama."""

import json
from pathlib import Path

import gguf
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file

from lab import upload

NAME = "minilm"
_SPECIAL = {"pad": "[PAD]", "unk": "[UNK]", "bos": "[CLS]", "eos": "[SEP]", "sep": "[SEP]"}


def create(url):
    if not upload.exists(url, NAME):
        upload.create(url, NAME, upload.weights(url, _convert()))


def _fetch(name):
    return Path(hf_hub_download("sentence-transformers/all-MiniLM-L6-v2", name))


def _convert():
    """Ollama 0.40 takes safetensors only for MLX."""
    config = json.loads(_fetch("config.json").read_bytes())
    writer = gguf.GGUFWriter(None, "bert")
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_layer_norm_eps(config["layer_norm_eps"])
    writer.add_causal_attention(False)
    writer.add_pooling_type(gguf.PoolingType.MEAN)
    writer.add_file_type(gguf.LlamaFileType.ALL_F32)
    writer.add_token_type_count(config["type_vocab_size"])
    _add_tokenizer(writer, json.loads(_fetch("tokenizer.json").read_bytes())["model"]["vocab"])
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.BERT, config["num_hidden_layers"])
    for name, weights in load_file(_fetch("model.safetensors")).items():
        if not name.startswith(("pooler.", "embeddings.position_ids")):
            writer.add_tensor(names.get_name(name, (".weight", ".bias")), weights)
    return writer


def _add_tokenizer(writer, ids):
    def spelled(token):
        """GGUF marks the start of a word, where WordPiece marks the rest."""
        if token.startswith("[") and token.endswith("]"):
            return token
        return token.removeprefix("##") if token.startswith("##") else f"▁{token}"

    tokens = sorted(ids, key=ids.get)
    writer.add_tokenizer_model("bert")
    writer.add_token_list(list(map(spelled, tokens)))
    writer.add_token_types([3 if token in _SPECIAL.values() else 1 for token in tokens])
    for role, token in _SPECIAL.items():
        getattr(writer, f"add_{role}_token_id")(ids[token])
    writer.add_uint32("tokenizer.ggml.cls_token_id", ids["[CLS]"])
