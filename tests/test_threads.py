"""The builder and the server read arrays and equations on several threads at once."""

import gc
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from gaokao_qa import Engine
from gaokao_qa.score.ranker import SHIPPED, Ranker
from gaokao_qa.solver.expression import evaluate, parse
from gaokao_qa.solver.features import load_weights
from index_build.chunks import Chunk


class Interrupter:
    """Garbage that hands over to another thread whenever it is collected, and leaves more of itself."""

    def __init__(self, running):
        self.cycle, self.running = self, running

    def __del__(self):
        if self.running:
            Interrupter(self.running)
            time.sleep(1e-5)


def test_threads_may_change_in_the_middle_of_a_read(tmp_path, starter):
    path = tmp_path / "parts.npz"
    np.savez(path, part=np.arange(5))
    reads = [
        lambda: Chunk(path).arrays("part")[0].sum() == 10,
        lambda: load_weights(path)["part"].sum() == 10,
        lambda: evaluate(parse("(1+2)*3+1")) == 10,
        lambda: bool(Ranker.load(SHIPPED).judges),
        lambda: Engine.open(starter.index.layers[0].data.parent).index.size == starter.index.size,
    ]
    running, thresholds = [True], gc.get_threshold()
    Interrupter(running)
    gc.set_threshold(5, 10**6, 10**6)
    try:
        with ThreadPoolExecutor(len(reads)) as pool:
            results = [pool.submit(read) for read in reads * 10]
    finally:
        running.clear()
        gc.set_threshold(*thresholds)
    assert all(result.result() for result in results)
