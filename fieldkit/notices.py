"""Things done along the way that the user must hear of, such as a file that was kept under another name."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[str], None]

_listener: ContextVar[Listener] = ContextVar("listener", default=warnings.warn)


def notify(notice: str) -> None:
    """The shell prints it and a screen shows it. A Python program gets it as a warning."""
    _listener.get()(notice)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
