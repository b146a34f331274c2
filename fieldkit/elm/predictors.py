"""Which columns of a table are not predictors unless a user names them."""

import re
from collections.abc import Collection

from fieldkit.importers.datatable import DataTable
from fieldkit.importers.roles import NAMES, Role, has_role, is_numbering, words_of
from fieldkit.survey.form import EXTRA, INFERRED
from fieldkit.survey.wording import squash

AN_ID = "an id or label"
A_DATE = "a date or time"

_LABEL_ROLES = (*NAMES, Role.GROUPING, Role.REPLICATE, Role.SURVEYOR)
_MEASURED_NUMBERS = re.compile(r"no[23]$|froude|reynolds|curve")  # nitrate, nitrite, and the numbers of hydraulics
_UNTITLED_OR_EFFORT = re.compile(r"column[a-z]{1,2}|(pass|fold)(id|no|nr|num|number)?")
_OF_THE_VISIT = re.compile(r"^(sampled?|sampling|survey|collection|visit|start|end|julian)(?=.)|(sampled|collected)$")
_BIOLOGY = re.compile(
    r"\w*(hbi|fbi|ibi|richness|rich|taxa|idae|optera)|ept\w*|\w*ept(?<!cept)(?<!kept)|hilsenhoff|biotic|ici|mmi|bmwp"
    r"|aspt|whpt|mci|taxon|species|genera|families|individuals|totlnind|abundance|shannon|simpson|margalef|evenness"
    r"|(macro)?invert(ebrate)?s?|macroinv\w*|bugs?|(in)?tolerant|tolerance|sensitive|biomass|fish|trout|diatoms?"
    r"|chironomids?|midges?|diptera|oligochaet\w+|(may|stone|caddis)fl(y|ies)|shredders?|scrapers?|filterers?"
    r"|gatherers?|collectors?|predators?|clingers?|burrowers?"
)
_HABITAT = {"cover", "habitat", "substrate", "flow", "barrier", "barriers", "passage", "soil", "land", "landscape"}
_BIOLOGY_ALONE = {"diversity", "density", "dominance", "count", "totalcount", "nind", "oe"}
_RESULT_ENDINGS = {"predicted", "prediction", "pred", "fitted", "residual"}
_EIGHT_DIGIT_DATE = re.compile(r"(19|20)\d\d(0\d|1[012])[0-3]\d")


def why_not_a_predictor(table: DataTable, heading: str, targets: Collection[str]) -> str | None:
    """The reason, to follow "Left out as". None for a column that may be a predictor."""
    words = words_of(heading) or [""]
    if any(_is_made_from(words, target) for target in targets):
        return "made from a target"
    if words[-1] in _RESULT_ENDINGS:
        return "an earlier prediction"
    if heading.startswith(INFERRED):
        return "the mark of an inferred value"
    if _is_time(heading):
        return A_DATE
    if _is_label(heading, words):
        return AN_ID
    if squash(heading.removeprefix(EXTRA)) in _BIOLOGY_ALONE or (
        any(map(_BIOLOGY.fullmatch, words)) and _HABITAT.isdisjoint(words)
    ):
        return "a biological result"
    return _why_not_by_its_cells(table, heading)


def _is_made_from(words: list[str], target: str) -> bool:
    """As `hbi_low` is from `hbi`. A name as short as `y` starts too many headings to tell."""
    start = words_of(target)
    return len(squash(target)) > 2 and len(words) > len(start) and words[: len(start)] == start


def _is_time(heading: str) -> bool:
    bare = _OF_THE_VISIT.sub("", squash(heading))
    return has_role(heading, Role.DATE) or has_role(bare, Role.PERIOD, Role.TIME)


def _is_label(heading: str, words: list[str]) -> bool:
    without_digits = "".join(words)
    if has_role(heading, *_LABEL_ROLES) or has_role(without_digits, *_LABEL_ROLES, Role.PERIOD):
        return True
    if _UNTITLED_OR_EFFORT.fullmatch(without_digits):
        return True
    is_id = is_numbering(words[-1].removesuffix("s")) or words[0] == Role.ID
    return is_id and not _MEASURED_NUMBERS.search(squash(heading))


def _why_not_by_its_cells(table: DataTable, heading: str) -> str | None:
    cells = table.columns[heading]
    if not any(cells):
        return "empty"
    if not table.is_numeric(heading):
        return "text"
    if all(_EIGHT_DIGIT_DATE.fullmatch(cell) for cell in cells if cell):
        return A_DATE
    if any(all(cell == str(n) for n, cell in enumerate(cells, start)) for start in (0, 1)):
        return "the row's number"
    return None
