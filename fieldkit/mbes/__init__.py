"""Seabed substrate from the shape of the bed round each sounding; see docs/mbes.md.

Coordinates are projected metres, and z is positive up.
"""

from typing import TYPE_CHECKING

from fieldkit.lazy import names_from
from fieldkit.mbes.keywords import for_python

__all__ = ["classify", "cluster", "compare", "features", "import_", "info", "layer", "list", "train"]

if TYPE_CHECKING:
    from fieldkit.mbes.api import classify, cluster, compare, features, import_, info, layer, list, train
else:
    _from_api = names_from("fieldkit.mbes.api", __all__)

    def __getattr__(name):
        function = globals()[name] = for_python(_from_api(name), [*map(_from_api, __all__)])
        return function
