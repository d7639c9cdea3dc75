"""Everything that goes through Python's `ast`, which includes NumPy's reading of an array's header.

Two threads in `ast.parse` at once can raise SystemError in some Python releases, 3.11.7 among them, so they take turns.
"""

import ast
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import NDArray

_TURN = Lock()


def read_arrays(path: Path, *names: str) -> dict[str, NDArray[Any]]:
    """The named arrays of an .npz file, or all of them."""
    with _TURN, np.load(path) as stored:
        return {name: stored[name] for name in names or stored}


def map_array(path: Path) -> NDArray[Any]:
    """The array of an .npy file, by memory map."""
    with _TURN:
        return np.asarray(np.load(path, "r"))


def parse_expression(source: str) -> ast.expr:
    """The syntax tree of an expression."""
    with _TURN:
        return ast.parse(source, mode="eval").body
