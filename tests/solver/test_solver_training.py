"""The training recipe. The tests of the network need PyTorch."""

import random
from pathlib import Path

import numpy as np
import pytest

from gaokao_qa.solver.datasets import to_example
from gaokao_qa.solver.features import Vocabulary, token_features
from gaokao_qa.solver.methods.network import Network

EXAMPLE = to_example({"text": "有2筐梨，每筐30个，吃了4个，还剩几个？", "equation": "2*30-4"})


@pytest.fixture(autouse=True)
def _scripts(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2])


@pytest.fixture
def training():
    pytest.importorskip("torch")
    from eval.solver import train_neural

    vocabulary = Vocabulary.count(token_features(EXAMPLE.problem), 1)
    (batch,) = train_neural.batches(train_neural.views(EXAMPLE, vocabulary), random.Random(0), "cpu")
    return train_neural, vocabulary, batch


def test_near_duplicates_are_dropped():
    from eval.solver.corpus import without_near_duplicates

    texts = [
        "小红有7筐苹果，每筐有9个，一共有多少个苹果？",
        "小红有3筐苹果，每筐有5个，一共有多少个梨？",
        "小红有3支笔，丢了1支，还剩几支？",
    ]
    held_out, twin, fresh = (to_example({"text": text, "answer": 1}) for text in texts)
    assert without_near_duplicates([twin, fresh], [held_out]) == [fresh]


def test_numpy_network_matches_pytorch(training):
    recipe, vocabulary, batch = training
    model = recipe.TreeDecoder(len(vocabulary)).eval()
    network = Network({"vocabulary": vocabulary.hashes, **{k: v.numpy() for k, v in model.state_dict().items()}})
    memory, state = network.start(EXAMPLE.problem)
    targets = batch.targets[0].numpy()
    for step, expected in enumerate(model(batch)[0].detach().numpy()):
        previous = targets[None, step - 1] * (step > 0)
        scores, state = network.step(memory, state, previous, batch.holes[:, step].numpy())
        np.testing.assert_allclose(scores[0], expected, atol=1e-4)


def test_a_checkpoint_resumes_exactly(training, tmp_path):
    import torch

    recipe, vocabulary, batch = training
    models = [recipe.TreeDecoder(len(vocabulary)).eval() for _ in range(2)]
    first, second = [(model, torch.optim.AdamW(model.parameters())) for model in models]
    recipe.learn(*first, batch)
    recipe.save(tmp_path / "checkpoint.npz", *first, 3, 12.0)
    assert recipe.resume(tmp_path / "checkpoint.npz", *second) == (3, 12.0)
    recipe.learn(*first, batch)
    recipe.learn(*second, batch)
    assert torch.equal(models[0](batch), models[1](batch))
