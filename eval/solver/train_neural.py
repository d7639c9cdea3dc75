"""Trains the tree decoder for a set time, on a GPU if there is one. Run it again to resume."""

import random
import re
import time
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
import torch
import typer
from torch.nn.utils.rnn import pad_sequence

from gaokao_qa.solver.datasets import Example
from gaokao_qa.solver.expression import prefix
from gaokao_qa.solver.features import WEIGHTS, Vocabulary, load_weights, token_features
from gaokao_qa.solver.methods.encoding import MAX_STEPS, ROOT, advance, choices, encode
from gaokao_qa.solver.problem import Problem
from gaokao_qa.solver.templates import normalise

from .corpus import generated, split
from .network import Batch, TreeDecoder, losses

BATCH_SIZE, LEARNING_RATE, WEIGHT_DECAY, WARM_UP = 64, 2e-3, 0.1, 0.02
MAX_TOKENS = 110
ALGEBRA_SHARE = 0.5  # Of the problems with unknowns, which cost three times as much, this share is seen each epoch.


def tensors(problem: Problem, example: Example, vocabulary: Vocabulary) -> Batch | None:
    """One unpadded example, or None if it is too long or needs a number that the model cannot write."""
    if example.equation is None or not problem.values:
        return None
    symbols = list(prefix(normalise(example.equation, problem)))
    targets = choices(symbols, problem)
    if not targets.any(1).all() or len(symbols) > MAX_STEPS or len(problem.tokens) > MAX_TOKENS:
        return None
    holes, filled = ROOT, []
    for step, symbol in enumerate(symbols):
        filled.append(holes[0])
        holes = advance(holes, symbol, step)
    return Batch(*map(torch.tensor, (*encode(problem, vocabulary), np.add(problem.positions, 1), targets, filled)))


def views(example: Example, vocabulary: Vocabulary) -> list[Batch]:
    """The example as given and, for HMWP, with the words restored that its authors turned into digits (1共, 2地)."""
    problems = [example.problem]
    if is_algebra(example):
        text = re.sub(r"(?<![\d./])1(?=[\u4e00-\u9fff])", "一", example.problem.text)
        text = re.sub(r"(?<![\d./])2(?=[地车人种队次])", "两", text)
        problems.append(Problem.read(re.sub("100(?=分[率比数之]|货)", "百", text)))
    return [view for problem in problems if (view := tensors(problem, example, vocabulary))]


def is_algebra(example: Example) -> bool:
    """Whether the key is an equation with unknowns."""
    return example.equation is not None and "=" in prefix(example.equation)


def batches(items: Sequence[Batch], rng: random.Random, device: str) -> Iterator[Batch]:
    """Batches in random order, each of problems and equations of like length."""
    ordered = sorted(items, key=lambda i: (sum(len(i.holes) > n for n in (5, 9, 17)), len(i.ids), rng.random()))
    chunks = [ordered[start : start + BATCH_SIZE] for start in range(0, len(ordered), BATCH_SIZE)]
    for chunk in rng.sample(chunks, len(chunks)):
        width = max(item.targets.shape[1] for item in chunk)
        chunk = [i._replace(targets=torch.nn.functional.pad(i.targets, (0, width - i.targets.shape[1]))) for i in chunk]
        yield Batch(*(pad_sequence(list(column), batch_first=True).to(device) for column in zip(*chunk, strict=True)))


def learn(model: TreeDecoder, optimizer: torch.optim.Optimizer, batch: Batch) -> None:
    """One step of gradient descent."""
    optimizer.zero_grad()
    torch.autograd.backward(losses(model(batch), batch.targets)[1].mean())
    torch.nn.utils.clip_grad_norm_(model.parameters(), 2.0)
    optimizer.step()


def assess(model: TreeDecoder, items: Sequence[Batch], device: str) -> str:
    """Loss, and the share of equations whose every step is the model's first choice."""
    model.eval()
    loss = exact = 0.0
    for batch in batches(items, random.Random(0), device):
        scores = model(batch).detach()
        loss += losses(scores, batch.targets)[0].sum().item()
        hits = batch.targets.gather(-1, scores.argmax(-1, keepdim=True))[..., 0]
        exact += (hits == batch.targets.amax(-1)).all(1).sum().item()
    model.train()
    return f"loss {loss / len(items):.3f} exact {exact / len(items):.3f}"


def save(path: Path, model: TreeDecoder, optimizer: torch.optim.Optimizer, epoch: int, seconds: float) -> None:
    """Writes a checkpoint in one step, so that an interruption leaves the last one whole."""
    arrays = {name: value.cpu().numpy() for name, value in model.state_dict().items()}
    for index, state in optimizer.state_dict()["state"].items():
        arrays |= {f"optimizer/{index}/{name}": value.cpu().numpy() for name, value in state.items()}
    partial = path.with_suffix(".partial.npz")
    np.savez(partial, progress=[epoch, seconds], **arrays)
    partial.replace(path)


def resume(path: Path, model: TreeDecoder, optimizer: torch.optim.Optimizer) -> tuple[int, float]:
    """Restores a checkpoint if there is one, and returns the epochs and seconds it had trained."""
    if not path.exists():
        return 0, 0.0
    arrays = {name: torch.tensor(array) for name, array in load_weights(path).items()}
    model.load_state_dict({name: arrays[name] for name in model.state_dict()})
    saved = optimizer.state_dict()
    for key in (key for key in arrays if key.startswith("optimizer/")):
        _, index, name = key.split("/")
        saved["state"].setdefault(int(index), {})[name] = arrays[key]
    optimizer.load_state_dict(saved)
    return int(arrays["progress"][0]), float(arrays["progress"][1])


def main(checkpoint: Path, minutes: float = 60, threads: int = 1, output: Path = WEIGHTS / "neural.npz") -> None:
    """Trains until MINUTES have been spent over all runs, with a learning rate that falls to zero by then."""
    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)
    torch.manual_seed(0)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    training, selection = split()
    vocabulary = Vocabulary.count((chain(*token_features(example.problem)) for example in training), 4)
    training += generated()
    pool = [(is_algebra(example), found) for example in training if (found := views(example, vocabulary))]
    held_out = [view for example in selection if not is_algebra(example) for view in views(example, vocabulary)]
    print(f"{len(pool)} usable of {len(training)} problems, {len(vocabulary)} features", flush=True)

    model = TreeDecoder(len(vocabulary)).to(device)
    optimizer = torch.optim.AdamW(model.parameters(), betas=(0.9, 0.98), weight_decay=WEIGHT_DECAY, fused=True)
    epoch, seconds = resume(checkpoint, model, optimizer)
    while seconds < minutes * 60:
        rng, started = random.Random(epoch), time.monotonic() - seconds
        torch.manual_seed(epoch)
        items = [rng.choice(found) for algebra, found in pool if not algebra or rng.random() < ALGEBRA_SHARE]
        for batch in batches(items, rng, device):
            seconds = time.monotonic() - started
            if (progress := seconds / (minutes * 60)) >= 1:
                break
            optimizer.param_groups[0]["lr"] = LEARNING_RATE * min(progress / WARM_UP, 1, (1 - progress) / 0.7)
            learn(model, optimizer, batch)
        epoch += 1
        save(checkpoint, model, optimizer, epoch, seconds)
        print(f"epoch {epoch} at {seconds:.0f} s: {assess(model, held_out, device)}", flush=True)
    halves = {name: value.cpu().numpy().astype(np.float16) for name, value in model.state_dict().items()}
    np.savez_compressed(output, vocabulary=vocabulary.hashes, **halves)


if __name__ == "__main__":
    typer.run(main)
