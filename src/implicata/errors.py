"""The errors we raise on purpose. Each message says what went wrong and what to do."""

from os import PathLike


class ImplicataError(Exception):
    """A failure that is not the input's fault. The command line exits with status 1."""


class InputError(ImplicataError, ValueError):
    """Bad input or usage. The command line exits with status 2."""

    def __init__(self, problem: str, path: str | PathLike[str] | None = None, line: int | None = None) -> None:
        place = "" if path is None else f"{path}: " if line is None else f"{path}, line {line}: "
        super().__init__(place + problem)
