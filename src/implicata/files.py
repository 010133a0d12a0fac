"""Where our files live, and how they come to appear whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

StrPath = str | os.PathLike[str]


def home() -> Path:
    """The folder of the converted model, the built-in index and the default cache."""
    if chosen := os.environ.get("IMPLICATA_HOME"):
        return Path(chosen).expanduser()
    import platformdirs

    return platformdirs.user_data_path("implicata", appauthor=False)


@contextmanager
def whole(target: StrPath) -> Iterator[Path]:
    """A path at which to write a file or folder. It becomes `target` only if the block ends without error."""
    target = Path(target).resolve()
    scratch = Path(tempfile.mkdtemp(prefix=f".{target.name}.", suffix=".partial", dir=target.parent))
    try:
        yield scratch / target.name
        if target.exists():
            shutil.copymode(target, scratch / target.name)
        (scratch / target.name).replace(target)
    finally:
        shutil.rmtree(scratch)


@contextmanager
def built_once(target: Path) -> Iterator[Path | None]:
    """Like `whole`, for something that several processes may want at once. Gives None if it is there."""
    if target.exists():
        yield None
        return
    from filelock import FileLock

    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{target}.lock"):
        for left_by_a_killed_run in target.parent.glob(f".{target.name}.*.partial"):
            shutil.rmtree(left_by_a_killed_run)
        if target.exists():
            yield None
        else:
            with whole(target) as path:
                yield path
