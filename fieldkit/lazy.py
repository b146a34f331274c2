"""Names that a package offers without loading them, so that `fieldkit --help` does not wait for NumPy."""

import importlib
from collections.abc import Callable, Collection


def names_from(module: str, names: Collection[str]) -> Callable[[str], object]:
    """A package's `__getattr__`, which imports `module` when one of these names is first used."""

    def find(name: str) -> object:
        if name not in names:
            raise AttributeError(f"module '{module.rpartition('.')[0]}' has no attribute '{name}'")
        return getattr(importlib.import_module(module), name)

    return find
