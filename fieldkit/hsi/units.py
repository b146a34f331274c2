"""A field of the form under a heading with another unit, such as `Depth (cm)`."""

import math
from decimal import Decimal

import numpy as np

from fieldkit.hsi.arithmetic.curves import Floats
from fieldkit.importers.roles import readings_of
from fieldkit.importers.spellings import field_named, fields_of
from fieldkit.survey.fields import Field
from fieldkit.survey.form import Form
from fieldkit.survey.units import Unit, find_unit


def field_with_unit(form: Form, heading: str) -> Field | None:
    """The field that a heading names, unless it has a unit that cannot be converted to the field's."""
    named = field_named(heading, fields_of(form))
    return named.field if named and (not named.unit or named.field.takes_unit(named.unit)) else None


def unit_under(heading: str, field: Field | None) -> Unit | None:
    """The unit of a field's values under a heading: the one that it states, or else the form's."""
    own = find_unit(field.unit) if field else None
    stated = (reading.unit for reading in readings_of(heading) if reading.unit)
    return next((unit for unit in stated if own and unit.quantity == own.quantity), own)


def converted(numbers: Floats, field: Field | None, heading: str, to_heading: str) -> Floats:
    """A field's values, from the unit of one heading to that of another."""
    unit, wanted = unit_under(heading, field), unit_under(to_heading, field)
    if not unit or not wanted or unit == wanted:
        return numbers
    return np.array([x if math.isnan(x) else float(unit.convert(Decimal(str(x)), wanted)) for x in numbers.tolist()])
