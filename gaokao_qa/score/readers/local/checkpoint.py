"""A model's files, whether GGUF or safetensors, read into one form. Only transformers of the Llama family are read."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gguf
import numpy as np
import orjson
from gguf import GGMLQuantizationType as Format
from numpy.typing import NDArray
from tokenizers import AddedToken, Regex, Tokenizer, decoders, models, pre_tokenizers

_GGUF_FAMILIES = ("qwen2", "qwen3", "smollm3")
_SAFETENSORS_FAMILIES = {"llama": gguf.MODEL_ARCH.LLAMA, "smollm3": gguf.MODEL_ARCH.SMOLLM3}
_SAFETENSORS_FAMILIES |= {"qwen2": gguf.MODEL_ARCH.QWEN2, "qwen3": gguf.MODEL_ARCH.QWEN3}
_DIGITS_TOGETHER = {"qwen2": 1, "llama-bpe": 3, "smaug-bpe": 3}  # all that these tokenizers' word splitters differ in
_WORDS = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,DIGITS}"
    r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
_MARKERS = (gguf.TokenType.CONTROL, gguf.TokenType.USER_DEFINED)
_SMOLLM3_UNROTATED_EVERY = 4


@dataclass(frozen=True)
class Tensor:
    """Where a matrix lies in a file. A vector is a matrix of one row."""

    file: str
    offset: int
    rows: int
    columns: int
    format: int  # a GGMLQuantizationType

    def read(self, rows: slice | list[int]) -> NDArray[np.float32]:
        """Some rows, as floats."""
        shape = gguf.quant_shape_to_byte_shape((self.rows, self.columns), Format(self.format))
        stored = np.memmap(self.file, np.uint8, "r", self.offset, shape)
        return np.array(gguf.dequantize(np.asarray(stored[rows]), Format(self.format)))


@dataclass(frozen=True)
class Shape:
    """The sizes and variations that tell one transformer of the family from another."""

    layers: int
    width: int
    heads: int
    key_heads: int
    head_width: int
    epsilon: float
    rope_base: float
    rope_interleaved: bool
    unrotated_every: int  # every so many layers has no position encoding; 0 for none


@dataclass(frozen=True)
class Checkpoint:
    """The tensors have GGUF's names."""

    shape: Shape
    tensors: dict[str, Tensor]
    tokenizer: Tokenizer
    chat_template: str
    end_token: str


def read_checkpoint(path: Path) -> Checkpoint | None:
    """A GGUF file, or a folder as transformers saves one. None if the model is of another kind."""
    return _from_safetensors(path) if path.is_dir() else _from_gguf(path)


def _from_gguf(path: Path) -> Checkpoint | None:
    reader = gguf.GGUFReader(path)

    def field(name: str) -> Any:
        return reader.fields[name].contents() if name in reader.fields else None

    family, splitter = field("general.architecture"), field("tokenizer.ggml.pre")
    is_scaled = field(f"{family}.rope.scaling.type") not in (None, "none")
    needs_start = field("tokenizer.ggml.add_bos_token")
    if family not in _GGUF_FAMILIES or splitter not in _DIGITS_TOGETHER or is_scaled or needs_start:
        return None
    width, heads = field(f"{family}.embedding_length"), field(f"{family}.attention.head_count")
    shape = Shape(
        layers=field(f"{family}.block_count"),
        width=width,
        heads=heads,
        key_heads=field(f"{family}.attention.head_count_kv") or heads,
        head_width=field(f"{family}.attention.key_length") or width // heads,
        epsilon=field(f"{family}.attention.layer_norm_rms_epsilon"),
        rope_base=field(f"{family}.rope.freq_base") or 10_000,
        rope_interleaved=family == "smollm3",
        unrotated_every=_SMOLLM3_UNROTATED_EVERY * (family == "smollm3"),
    )
    tensors = {
        it.name: Tensor(str(path), int(it.data_offset), int(it.shape[1:].prod()), int(it.shape[0]), int(it.tensor_type))
        for it in reader.tensors
    }
    tokens, kinds, merges = (field(f"tokenizer.ggml.{name}") for name in ("tokens", "token_type", "merges"))
    tokenizer = _byte_pair_tokenizer(tokens, merges, splitter)
    markers = (token for token, kind in zip(tokens, kinds, strict=True) if kind in _MARKERS)
    tokenizer.add_special_tokens([AddedToken(token, normalized=False) for token in markers])
    end = tokens[field("tokenizer.ggml.eos_token_id")]
    return Checkpoint(shape, tensors, tokenizer, field("tokenizer.chat_template") or "", end)


def _byte_pair_tokenizer(tokens: list[str], merges: list[str], splitter: str) -> Tokenizer:
    numbers = {token: number for number, token in enumerate(tokens)}
    pairs = [(first, second) for first, second in (merge.split(" ") for merge in merges)]
    tokenizer = Tokenizer(models.BPE(numbers, pairs, ignore_merges=splitter != "qwen2"))
    words = pre_tokenizers.Split(Regex(_WORDS.replace("DIGITS", str(_DIGITS_TOGETHER[splitter]))), "isolated")
    as_bytes = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([words, as_bytes])
    tokenizer.decoder = decoders.ByteLevel()
    return tokenizer


def _from_safetensors(folder: Path) -> Checkpoint | None:
    config, chat = (orjson.loads((folder / name).read_bytes()) for name in ("config.json", "tokenizer_config.json"))
    family, rope = config.get("model_type"), config.get("rope_parameters") or config.get("rope_scaling") or {}
    is_scaled = rope.get("rope_type", rope.get("type", "default")) != "default"
    if family not in _SAFETENSORS_FAMILIES or is_scaled or "quantization_config" in config:
        return None
    shape = Shape(
        layers=config["num_hidden_layers"],
        width=config["hidden_size"],
        heads=config["num_attention_heads"],
        key_heads=config.get("num_key_value_heads") or config["num_attention_heads"],
        head_width=config.get("head_dim") or config["hidden_size"] // config["num_attention_heads"],
        epsilon=config["rms_norm_eps"],
        rope_base=rope.get("rope_theta") or config.get("rope_theta", 10_000),
        rope_interleaved=False,
        unrotated_every=config.get("no_rope_layer_interval", 0),
    )
    names = gguf.get_tensor_name_map(_SAFETENSORS_FAMILIES[family], shape.layers)
    tensors = {
        names.get_name(name, (".weight", ".bias")) or name: tensor
        for file in sorted(folder.glob("model*.safetensors"))
        for name, tensor in _tensors_in(file).items()
    }
    template = folder / "chat_template.jinja"
    source = template.read_text("utf-8") if template.exists() else chat.get("chat_template", "")
    source = re.sub(r"{{-? *bos_token *-?}}", lambda _: chat.get("bos_token") or "", source)
    tokenizer = Tokenizer.from_str((folder / "tokenizer.json").read_text("utf-8"))
    return Checkpoint(shape, tensors, tokenizer, source, chat["eos_token"])


def _tensors_in(file: Path) -> dict[str, Tensor]:
    """The safetensors library gives numpy no bfloat16 and tells no offsets, so the file's header is read here."""
    with open(file, "rb") as stream:
        header = orjson.loads(stream.read(min(int.from_bytes(stream.read(8), "little"), file.stat().st_size)))
        start = stream.tell()
    header.pop("__metadata__", None)
    tensors = {}
    for name, entry in header.items():
        rows, columns = [1, *entry["shape"]][-2:]
        tensors[name] = Tensor(str(file), start + entry["data_offsets"][0], rows, columns, Format[entry["dtype"]].value)
    return tensors
