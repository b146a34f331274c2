"""Interactive Activation and Competition: a database as a network, which recalls what a record leaves out.

After "Using the RHS Method and Neural Networks in the Study of Hydromorphological Elements of the Description of
Łódź Rivers". docs/iac.md says what is that study's and what is ours.
"""

from typing import TYPE_CHECKING

from fieldkit.lazy import names_from

__all__ = ["evaluate", "export", "fill", "plot", "recall", "similar", "suspects"]

if TYPE_CHECKING:
    from fieldkit.iac.api import evaluate, export, fill, plot, recall, similar, suspects
else:
    __getattr__ = names_from("fieldkit.iac.api", __all__)
