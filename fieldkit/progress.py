"""How a long calculation says how far it has got."""

from collections.abc import Callable

Progress = Callable[[int, int], None]  # told the steps done, and their total
