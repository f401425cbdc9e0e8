"""gguf_file.py MODEL FILE: writes one of Hugging Face's SmolLM2 models in llama.cpp's format."""

import json
import sys
from pathlib import Path

import gguf
import numpy
import safetensors
from huggingface_hub import hf_hub_download

model, file = sys.argv[1:]
config, tokenizer, chat = (
    json.loads(Path(hf_hub_download(model, f"{name}.json")).read_bytes())
    for name in ("config", "tokenizer", "tokenizer_config")
)
writer = gguf.GGUFWriter(file, "llama")
writer.add_context_length(config["max_position_embeddings"])
writer.add_embedding_length(config["hidden_size"])
writer.add_feed_forward_length(config["intermediate_size"])
writer.add_block_count(config["num_hidden_layers"])
writer.add_head_count(config["num_attention_heads"])
writer.add_head_count_kv(config["num_key_value_heads"])
writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
writer.add_rope_freq_base(config["rope_theta"])

vocabulary, special = tokenizer["model"]["vocab"], {token["content"] for token in tokenizer["added_tokens"]}
tokens = sorted(vocabulary, key=vocabulary.get)
writer.add_tokenizer_model("gpt2")
writer.add_tokenizer_pre("smollm")
writer.add_token_list(tokens)
writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
writer.add_token_merges(tokenizer["model"]["merges"])
writer.add_bos_token_id(config["bos_token_id"])
writer.add_eos_token_id(config["eos_token_id"])
writer.add_chat_template(chat["chat_template"])

names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
head = config["hidden_size"] // config["num_attention_heads"]
for name, tensor in safetensors.deserialize(Path(hf_hub_download(model, "model.safetensors")).read_bytes()):
    values = (numpy.frombuffer(tensor["data"], "<u2").astype("<u4") << 16).view("<f4").reshape(tensor["shape"])
    if name.endswith(("q_proj.weight", "k_proj.weight")):  # llama.cpp rotates neighbours, and the original, halves.
        values = values.reshape(-1, 2, head // 2, values.shape[1]).swapaxes(1, 2).reshape(values.shape)
    writer.add_tensor(names.get_name(name, [".weight"]), values.astype("<f2") if values.ndim == 2 else values)
writer.write_header_to_file()
writer.write_kv_data_to_file()
writer.write_tensors_to_file()
