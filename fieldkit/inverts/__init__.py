"""Invertebrate indices from counts of taxa."""

from typing import TYPE_CHECKING

from fieldkit.lazy import names_from

__all__ = ["hbi"]

if TYPE_CHECKING:
    from fieldkit.inverts.api import hbi
else:
    __getattr__ = names_from("fieldkit.inverts.api", __all__)
