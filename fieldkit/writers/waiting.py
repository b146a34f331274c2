"""Waiting for a long call that reports no progress of its own."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from contextvars import copy_context
from threading import Thread
from typing import TypeVar

T = TypeVar("T")

_EVERY_S = 0.2


def waited_for(work: Callable[[], T], meanwhile: Callable[[], None]) -> T:
    """If `meanwhile` raises, or Ctrl-C is pressed, the work is abandoned. So it must write nothing."""
    result: Future[T] = Future()

    def run() -> None:
        try:
            result.set_result(work())
        except BaseException as error:
            result.set_exception(error)

    Thread(target=copy_context().run, args=[run], daemon=True).start()
    while not wait([result], _EVERY_S).done:
        meanwhile()
    return result.result()
