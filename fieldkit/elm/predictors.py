"""Which columns of a table must not be predictors unless a user names them. It goes by the words of their headings."""

import re
from collections.abc import Collection

from fieldkit.importers.datatable import DataTable
from fieldkit.survey.wording import squash

AN_ID = "an id or label"
_ID_ENDINGS = {"id", "ids", "uid", "uuid", "code", "key", "ref", "no", "nr", "num", "number"}
_NOT_AN_ID = re.compile(r"no[23]$|froude|reynolds|curve")  # nitrate, nitrite, and the numbers of hydraulics
_LABEL = re.compile(
    r"(site|station|sample|survey|reach|plot|record|row|obs|object|stream|river|location|transect|visit|rep"
    r"|replicate|pass|crew|team|surveyor|region|ecoregion|state|county|basin|storet|huc|index|unnamed|fold|batch)"
    r"(id|no|number|num|code|name)?\d*|(com|f|g|o)id|rivermile|rm|column[a-z]{1,2}"
)
_WHEN = re.compile(
    r"(sample|sampling|sampled|survey|collection|visit|start|end|julian)?"
    r"(year|yr|month|day|week|season|time|timestamp|datetime|doy|dayofyear|julian)(sampled|collected)?"
)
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


def _words(heading: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading).casefold())


def why_not_a_predictor(table: DataTable, heading: str, targets: Collection[str]) -> str | None:
    words, whole = _words(heading) or [""], squash(heading)
    if any(_words(target) == words[: len(_words(target))] != words for target in targets if len(squash(target)) > 2):
        return "made from a target"
    if words[-1] in _RESULT_ENDINGS:
        return "an earlier prediction"
    if "date" in (words[0], words[-1]) or _WHEN.fullmatch(whole):
        return "a date or time"
    if (words[-1] in _ID_ENDINGS and not _NOT_AN_ID.search(whole)) or words[0] == "id" or _LABEL.fullmatch(whole):
        return AN_ID
    if whole in _BIOLOGY_ALONE or (any(map(_BIOLOGY.fullmatch, words)) and _HABITAT.isdisjoint(words)):
        return "a biological result"
    if not any(table.columns[heading]):
        return "empty"
    if not table.is_numeric(heading):
        return "text"
    if all(re.fullmatch(r"((19|20)\d\d(0\d|1[012])[0-3]\d)?", cell) for cell in table.columns[heading]):
        return "a date or time"
    if any(all(cell == str(n) for n, cell in enumerate(table.columns[heading], start)) for start in (0, 1)):
        return "the row's number"
    return None
