"""The adapter to tqdm."""

import contextlib
from collections.abc import Callable, Iterator

from cfuzzy._options import flag


@contextlib.contextmanager
def progress_bar(
    shown: bool, unit: str = " passes", total: int | None = None
) -> Iterator[Callable[[], object] | None]:
    if not flag(shown, "progress"):
        yield None
        return
    try:
        from tqdm.auto import tqdm
    except ImportError as error:
        raise ImportError("progress=True needs tqdm: pip install tqdm") from error
    with tqdm(desc="cfuzzy", unit=unit, total=total, delay=0.5) as bar:
        yield bar.update
