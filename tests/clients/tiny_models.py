"""Models with random weights, small enough to make in a test and real enough for both runtimes."""

import gguf
import numpy as np
from tokenizers import pre_tokenizers

WIDTH, HIDDEN, HEADS, KEY_HEADS, LAYERS = 64, 128, 4, 2, 5
MARKERS = ["<|im_start|>", "<|im_end|>"]
TOKENS = [*sorted(pre_tokenizers.ByteLevel.alphabet()), "th", "the", *MARKERS]
TEMPLATE = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)


def write_gguf(path, family="qwen3"):
    """Qwen3's heads are wider than the width gives and have norms; Qwen2's have biases."""
    random, writer = np.random.default_rng(0), gguf.GGUFWriter(path, family)
    head = 32 if family == "qwen3" else WIDTH // HEADS
    writer.add_block_count(LAYERS)
    writer.add_context_length(4096)
    writer.add_embedding_length(WIDTH)
    writer.add_feed_forward_length(HIDDEN)
    writer.add_head_count(HEADS)
    writer.add_head_count_kv(KEY_HEADS)
    writer.add_key_length(head)
    writer.add_value_length(head)
    writer.add_layer_norm_rms_eps(1e-6)
    writer.add_rope_freq_base(1e6)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smaug-bpe" if family == "smollm3" else "qwen2")
    writer.add_token_list(TOKENS)
    writer.add_token_types([gguf.TokenType.CONTROL if it in MARKERS else gguf.TokenType.NORMAL for it in TOKENS])
    writer.add_token_merges(["t h", "th e"])
    writer.add_bos_token_id(len(TOKENS) - 2)
    writer.add_eos_token_id(len(TOKENS) - 1)
    writer.add_add_bos_token(False)
    writer.add_chat_template(TEMPLATE)

    def matrix(name, rows, columns):
        values = random.normal(0, columns**-0.5, (rows, columns)).astype(np.float32)
        kind = gguf.GGMLQuantizationType.Q8_0
        writer.add_tensor(f"{name}.weight", gguf.quantize(values, kind), raw_dtype=kind)

    def vector(name, size, mean=1):
        writer.add_tensor(name, random.normal(mean, 0.3, size).astype(np.float32))

    matrix("token_embd", len(TOKENS), WIDTH)
    vector("output_norm.weight", WIDTH)
    if family == "qwen2":
        matrix("output", len(TOKENS), WIDTH)
    for block in (f"blk.{layer}" for layer in range(LAYERS)):
        for part, heads in (("q", HEADS), ("k", KEY_HEADS), ("v", KEY_HEADS)):
            matrix(f"{block}.attn_{part}", heads * head, WIDTH)
            if family == "qwen2":
                vector(f"{block}.attn_{part}.bias", heads * head, 0)
            if family == "qwen3" and part != "v":
                vector(f"{block}.attn_{part}_norm.weight", head)
        matrix(f"{block}.attn_output", WIDTH, HEADS * head)
        matrix(f"{block}.ffn_gate", HIDDEN, WIDTH)
        matrix(f"{block}.ffn_up", HIDDEN, WIDTH)
        matrix(f"{block}.ffn_down", WIDTH, HIDDEN)
        vector(f"{block}.attn_norm.weight", WIDTH)
        vector(f"{block}.ffn_norm.weight", WIDTH)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path
