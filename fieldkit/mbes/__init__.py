"""Seabed substrate from the shape of the bed round each sounding; see docs/mbes.md.

Coordinates are projected metres, and z is positive up.
"""

from typing import TYPE_CHECKING

from fieldkit.lazy import names_from

__all__ = ["classify", "cluster", "compare", "features", "import_", "info", "list", "train"]

if TYPE_CHECKING:
    from fieldkit.mbes.api import classify, cluster, compare, features, import_, info, list, train
else:
    __getattr__ = names_from("fieldkit.mbes.api", __all__)
