from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray

version: str

class Option:
    name: str
    kind: Literal["flag", "integer", "number", "numbers", "text", "texts", "path", "paths"]
    help: str
    fallback: str
    choices: list[str]
    group: str
    required: bool
    positional: bool

class Job:
    name: str
    summary: str
    example: str
    options: list[Option]
    writes_folder: bool

class Task:
    stopped: bool
    def add_word(self, option: str, word: str, /) -> None: ...
    def hold(
        self, path: str, channels: dict[str, NDArray[np.float64]], sizes: Sequence[float], notes: Sequence[str], /
    ) -> None: ...
    def run(self, command: str, /) -> int: ...
    def stress(self, deformation: NDArray[np.float64], time: NDArray[np.float64], /) -> NDArray[np.float64]: ...
    def stop(self) -> None: ...
    def take_news(self) -> tuple[str, float, list[str], list[str]]: ...

def commands() -> list[Job]: ...
def find_studies(path: str, /) -> dict[str, str]: ...
def needs_apostrophe(text: str, /) -> bool: ...
