"""A progress bar for a terminal."""

import contextlib
import sys
import threading
from collections.abc import Callable, Iterator

TICK = 0.5  # seconds; a shorter job shows no bar


@contextlib.contextmanager
def progress_bar(first_step: str, n_steps: int) -> Iterator[Callable[[str], None]]:
    """Yields a function to call with each further step's name. The bar is wiped at the end."""
    if not sys.stderr.isatty():
        yield lambda name: None
        return
    from tqdm import tqdm

    layout = "{desc:<12}{bar:24} {n}/{total} [{elapsed}]"
    bar = tqdm(
        desc=first_step, total=n_steps, bar_format=layout, delay=TICK, miniters=0, leave=False
    )
    finished = threading.Event()

    def tick() -> None:  # A step is one long call, and the clock should run through it.
        while not finished.wait(TICK):
            bar.update(0)

    def step(name: str) -> None:
        bar.set_description_str(name, refresh=False)
        bar.update()

    clock = threading.Thread(target=tick, daemon=True)
    clock.start()
    try:
        yield step
    finally:
        finished.set()
        clock.join()
        bar.close()
