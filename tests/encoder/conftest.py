import numpy as np
import pytest

from gaokao_qa.score.readers.encoder import EncoderReader
from gaokao_qa.score.readers.encoder.head import Head

WIDTH = 128
PIECES = ["[UNK]", "[CLS]", "[SEP]", "18", "1840", "##42", "gd", "##p", '"', "-"]
PIECES += ",。秦汉唐宋元明清朝制度是的统一下列不正确郡县科举行省"


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """A folder with a small random BERT, under the old tensor names that the real checkpoint has."""
    torch, safetensors = pytest.importorskip("torch"), pytest.importorskip("safetensors.torch")
    pytest.importorskip("huggingface_hub")
    torch.manual_seed(0)
    tables = {"word": len(PIECES), "position": 512, "token_type": 2}
    tensors = {f"embeddings.{name}_embeddings.weight": torch.randn(rows, WIDTH) for name, rows in tables.items()}
    norms = ["embeddings"]
    for layer in (f"encoder.layer.{number}" for number in range(9)):
        attention = [f"attention.{name}" for name in ("self.query", "self.key", "self.value", "output.dense")]
        for name in (*attention, "intermediate.dense", "output.dense"):
            tensors[f"{layer}.{name}.weight"] = torch.randn(WIDTH, WIDTH) / 20
            tensors[f"{layer}.{name}.bias"] = torch.randn(WIDTH) / 20
        norms += [f"{layer}.attention.output", f"{layer}.output"]
    for name in norms:
        tensors[f"{name}.LayerNorm.gamma"] = 1 + torch.randn(WIDTH) / 10
        tensors[f"{name}.LayerNorm.beta"] = torch.randn(WIDTH) / 10
    folder = tmp_path_factory.mktemp("bert")
    safetensors.save_file({f"bert.{name}": tensor for name, tensor in tensors.items()}, folder / "model.safetensors")
    (folder / "vocab.txt").write_text("\n".join(PIECES) + "\n", "utf-8")
    return folder


@pytest.fixture(scope="session")
def head():
    """For history it adds random verdicts; for other subjects it keeps the method's scores."""
    random = np.random.default_rng(0)
    updates = [shape for times in (1, 2, 1, 1, 1) for shape in ((WIDTH, 2), (2, times * WIDTH))]
    tops = [[random.normal(0, 0.05, shape) for shape in (WIDTH, *updates)] for _ in range(2)]
    return Head(random.normal(0, 0.1, (2, 3 * WIDTH)), np.array([[1.0, 1.0, 1.0], [1.0, 0.0, 0.0]]), tops)


@pytest.fixture(scope="session")
def reader(tiny, head):
    return EncoderReader(tiny, head)
