"""Fish numbers, density, biomass and condition, from the catches of repeated passes."""

from typing import TYPE_CHECKING

from fieldkit.lazy import names_from

__all__ = ["fish"]

if TYPE_CHECKING:
    from fieldkit.fish.api import fish
else:
    __getattr__ = names_from("fieldkit.fish.api", __all__)
