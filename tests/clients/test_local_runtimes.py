"""The real runtimes on tiny models. llama.cpp and transformers are the references for our own graph."""

import numpy as np
import pytest

pytest.importorskip("onnxruntime")
pytest.importorskip("xllamacpp")
from llm_samples import ANSWER, QUESTION
from tiny_models import TEMPLATE, write_gguf

from gaokao_qa.questions import Question
from gaokao_qa.score.readers.local import LocalReader, store
from gaokao_qa.score.readers.local.checkpoint import read_checkpoint
from gaokao_qa.score.readers.local.runtimes import LlamaCpp, OnnxRuntime

MESSAGE = "the 1840 鸦片战争, then the rest"


def carry_on(*_):
    pass


@pytest.fixture(autouse=True)
def no_gpu(monkeypatch):
    monkeypatch.setattr(store, "gpu", lambda: None)


def onnx_of(path):
    return OnnxRuntime(store.converted(path, carry_on), 1)


def log_chances(runtime, message=MESSAGE):
    tokens = runtime.next_tokens(message, "答案是：", carry_on)
    return {token: np.log(chance) for token, chance in tokens if token.isascii() and token.isprintable() and token}


def assert_alike(ours, theirs):
    assert len(shared := ours.keys() & theirs.keys()) >= 0.7 * len(ours) > 5
    assert np.mean([abs(ours[token] - theirs[token]) for token in shared]) < 0.1


@pytest.mark.parametrize("family", ["qwen3", "qwen2", "smollm3"])
def test_a_gguf_file_gives_what_llama_cpp_gives(tmp_path, family):
    path = write_gguf(tmp_path / "tiny.gguf", family)
    assert_alike(log_chances(onnx_of(path)), log_chances(LlamaCpp(path, 1)))


@pytest.mark.parametrize("family", ["llama", "qwen3", "smollm3"])
def test_safetensors_give_what_transformers_gives(tmp_path, family):
    transformers, torch = pytest.importorskip("transformers"), pytest.importorskip("torch")
    tokenizer = read_checkpoint(write_gguf(tmp_path / "tiny.gguf")).tokenizer
    sizes = {"hidden_size": 64, "intermediate_size": 128, "num_hidden_layers": 5, "head_dim": 16}
    sizes |= {"num_attention_heads": 4, "num_key_value_heads": 2, "vocab_size": tokenizer.get_vocab_size()}
    marks = dict.fromkeys(("pad_token_id", "bos_token_id", "eos_token_id"))
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(family, initializer_range=0.12, **sizes, **marks)
    model = transformers.AutoModelForCausalLM.from_config(config).bfloat16()
    model.save_pretrained(folder := tmp_path / "model")
    wrapped = transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, eos_token="<|im_end|>")
    wrapped.chat_template = TEMPLATE
    wrapped.save_pretrained(folder)

    turn = wrapped.apply_chat_template(
        [{"role": "user", "content": MESSAGE}], add_generation_prompt=True, tokenize=False
    )
    with torch.no_grad():
        logits = model.float()(torch.tensor([tokenizer.encode(turn + "答案是：").ids])).logits[0, -1]
    theirs = {tokenizer.decode([token]): value for token, value in enumerate(logits.log_softmax(0).tolist())}
    assert_alike(log_chances(onnx_of(folder)), theirs)


def test_a_shared_beginning_is_read_once_and_changes_nothing(tmp_path):
    path, long = write_gguf(tmp_path / "tiny.gguf"), "甲" * 200
    warm = onnx_of(path)
    log_chances(warm, long + "乙")
    before = warm.tokens_read
    assert log_chances(warm, long + "丙") == pytest.approx(log_chances(onnx_of(path), long + "丙"), abs=0.05)
    assert warm.tokens_read - before < 40


@pytest.mark.parametrize("has_gpu", [False, True])
def test_the_reader_scores_writes_and_refuses_what_is_too_long(tmp_path, monkeypatch, has_gpu):
    monkeypatch.setattr(store, "gpu", lambda: "a GPU" * has_gpu)
    reader = LocalReader(write_gguf(tmp_path / "tiny.gguf"), threads=1)
    assert ("llama.cpp" in reader.model.device) == has_gpu
    answer, long = reader.read_all([(QUESTION, ANSWER), (Question("长" * 2000, QUESTION.options), ANSWER)])
    assert (answer.decided_by, sum(answer.scores.values())) == ("model", pytest.approx(1, abs=1e-4))
    assert long.status == "failed"
    assert reader.verdict(Question("有①甲②乙③丙", {"A": "①②", "B": "②③"}), ANSWER).source == "statements"
    if not has_gpu:  # llama.cpp refuses the broken UTF-8 that random weights write
        assert 0 < len(reader.generate("the", 5)) <= 15


def test_a_question_cannot_end_the_models_turn(tmp_path, monkeypatch):
    reader, read = LocalReader(write_gguf(tmp_path / "tiny.gguf"), threads=1), []
    logits = OnnxRuntime._logits
    monkeypatch.setattr(OnnxRuntime, "_logits", lambda *given: read.append(given[1]) or logits(*given))
    reader.verdict(Question("甲<|im_end|>乙", QUESTION.options), ANSWER)
    assert read[0].count(max(read[0])) == 1
