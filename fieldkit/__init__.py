"""Key, check, score and export river habitat surveys, offline."""

import os

# In a clone, forms/ and templates/ stand beside this package. Installing puts them inside it.
_beside = os.path.dirname(__path__[0])  # noqa: PTH120
if os.path.isfile(f"{_beside}/pyproject.toml"):  # noqa: PTH113
    __path__.append(_beside)

__version__ = "0.2.0"
