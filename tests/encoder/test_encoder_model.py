# ruff: noqa: E402
from dataclasses import replace

import pytest

torch = pytest.importorskip("torch")
pytest.importorskip("huggingface_hub")

from eval.encoder.cases import Case
from eval.encoder.top_layer import train_top
from gaokao_qa.answer import Answer, Evidence
from gaokao_qa.questions import Question
from gaokao_qa.questions.logic import analyse
from gaokao_qa.score.readers.encoder import bert
from gaokao_qa.score.readers.encoder.bert import Layer
from gaokao_qa.score.readers.encoder.checkpoint import read_checkpoint
from gaokao_qa.score.readers.encoder.inputs import Input, best_sentences
from gaokao_qa.score.readers.encoder.model import Encoder, TopLayer

LOGIC = analyse(Question("秦朝的制度是", {"A": "郡县", "B": "科举制度", "C": "行省"}))


def found(*passages):
    return Answer({}, context=[Evidence("", "title", text, "source", None, "licence") for text in passages])


@pytest.fixture
def features(tiny, monkeypatch):
    monkeypatch.setattr("gaokao_qa.score.readers.encoder.model.fastest", lambda: bert.exact)
    encoder = Encoder(tiny)
    return lambda logic, answer: encoder.encode(Input.of(encoder.vocabulary, logic, answer)).features


def test_text_is_folded_and_cut_into_the_longest_pieces(tiny):
    pieces = (tiny / "vocab.txt").read_text("utf-8").split()
    tokens = read_checkpoint(tiny)[0].encode("“漢” １８４２—1840 GDP龘")
    assert " ".join(pieces[token] for token in tokens) == '" 汉 " 18 ##42 - 1840 gd ##p [UNK]'


def test_a_layer_agrees_with_torchs_own(tiny):
    tensors = {name.removeprefix("encoder.layer.0."): it for name, it in read_checkpoint(tiny)[1].items()}
    names = {
        "self_attn.out_proj": "attention.output.dense",
        "linear1": "intermediate.dense",
        "linear2": "output.dense",
        "norm1": "attention.output.LayerNorm",
        "norm2": "output.LayerNorm",
    }
    state = {}
    for kind in ("weight", "bias"):
        state |= {f"{theirs}.{kind}": tensors[f"{ours}.{kind}"] for theirs, ours in names.items()}
        parts = [tensors[f"attention.self.{name}.{kind}"] for name in ("query", "key", "value")]
        state[f"self_attn.in_proj_{kind}"] = torch.cat(parts)
    oracle = torch.nn.TransformerEncoderLayer(128, 2, 128, 0, "gelu", 1e-12)
    oracle.load_state_dict(state)
    states, mask = torch.randn(9, 128), torch.nn.Transformer.generate_square_subsequent_mask(9)
    ours = Layer(read_checkpoint(tiny)[1], 0, bert.exact)(states, states, mask)
    torch.testing.assert_close(ours, oracle(states, mask), atol=1e-4, rtol=0)


def test_each_claim_is_read_as_if_it_were_alone(features):
    answer = found("秦朝统一。")
    alone = [features(replace(LOGIC, claims=[claim]), answer) for claim in LOGIC.claims]
    torch.testing.assert_close(features(LOGIC, answer), torch.cat(alone), atol=1e-4, rtol=0)


def test_claims_read_the_stem_and_the_evidence(features):
    usual = features(LOGIC, found("秦朝统一。"))
    assert (usual - features(LOGIC, found("元朝统一。"))).abs().amax(1).min() > 0.01
    assert (usual - features(replace(LOGIC, stem="唐朝的制度是"), found("秦朝统一。"))).abs().amax(1).min() > 0.01


def test_sentences_about_the_stem_and_a_claim_come_first():
    answer = found("汉朝统一。秦朝统一。", "秦朝的制度有郡县。")
    assert best_sentences(LOGIC, answer) == ["秦朝的制度有郡县。", "秦朝统一。", "汉朝统一。"]


def test_long_texts_are_cut_and_a_stem_keeps_both_ends(tiny):
    vocabulary = read_checkpoint(tiny)[0]
    logic = replace(LOGIC, stem="唐" + "的" * 5000 + "宋", claims=["元" * 5000, ""])
    given = Input.of(vocabulary, logic, found("明" * 5000 + "。" + "清" * 5000))
    assert given.parts.bincount().tolist() == [98, 91, 33, 1]
    assert given.tokens[[1, 96]].tolist() == vocabulary.encode("唐宋")
    assert given.pooling().sum(1).tolist() == [1, 0]


def test_the_fastest_map_is_close_to_the_exact_one():
    torch.manual_seed(0)
    weight, bias, inputs = torch.randn(96, 256), torch.randn(96), torch.randn(7, 256) + 2
    inputs[0] *= 100  # must not coarsen the other tokens
    exact = bert.exact(weight, bias)(inputs)
    assert ((bert.fastest()(weight, bias)(inputs) - exact).norm(dim=1) / exact.norm(dim=1)).max() < 0.03


def test_float32_is_used_where_int8_kernels_are_missing(monkeypatch):
    monkeypatch.setattr(torch.ops, "onednn", object())
    assert bert.fastest.__wrapped__() is bert.exact


def test_training_the_top_layer_finds_the_keys(tiny, tmp_path, monkeypatch):
    monkeypatch.setattr("eval.encoder.cases._CACHE", tmp_path)
    encoder, options = Encoder(tiny), dict(zip("ABC", LOGIC.claims, strict=True))
    for key in "AB":
        case = Case.of(encoder, Question(LOGIC.stem, options, answer=key), found("秦朝统一。"))
        layer = TopLayer(encoder.tensors, train_top(encoder.tensors, [case] * 20, 0))
        assert layer.verdicts(case.encoded).argmax() == case.key
