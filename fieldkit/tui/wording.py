"""The library's messages as the screens show them: with no ids, and naming the menu rather than the shell."""

import re
import unicodedata
from collections.abc import Mapping

from fieldkit.store.identity import SECOND_ENTRY, is_issued, record_of
from fieldkit.survey.checks import label_of
from fieldkit.survey.form import Form

# What the menu calls each command.
IN_THE_MENU = {
    "approve": "Approve surveys",
    "check": "Check the surveys",
    "compare": "Compare with another visit",
    "conflicts": "Needs attention",
    "delete": "Drop the second entry",
    "differences": "Settle the second entry",
    "doctor": "Check the store",
    "history": "History and revert",
    "merge": "Merge another store",
    "photos add": "Add photos",
    "rekey": "Key a second entry",
    "resolve": "Needs attention",
    "restore": "Restore a backup",
    "set": "Open the survey",
    "settings": "Settings",
    "sites": "Sites",
    "sites import": "Import a site list",
    "sites join": "Join two spellings of a site",
    "sync": "Sync",
    "undelete": "Deleted surveys",
}

_NAMES = "|".join(sorted(IN_THE_MENU, key=len, reverse=True))
_COMMAND = re.compile(rf"'fieldkit ({_NAMES})\b[^']*'|(?<=: )fieldkit ({_NAMES})\b.*")
_WORD = re.compile(r"[\w~-]+")
_ID = re.compile(r"( \d{4}-\d\d-\d\d)? \[([^\]\s]+)\]")
OPTION = re.compile(r"""(?<![^\s(])--([a-z]+(?:-[a-z]+)*)\b(?: ("[^"]*"|[^\s,;]*[^\s,;.]))?""")
_FILTERS = re.compile(r"--(form|river|site|date)\b((,| or) --\w+| or the home screen's filter)*")
_QUOTED = re.compile(r"(?<!\w)'[^']*'(?!\w)")  # a user's own words
_TWICE = re.compile(r"('[^']+' in the menu) shows them, and \1 settles")
_SENTENCE_END = re.compile(r"(?<=[.?;]) ")
_KEY = re.compile(r"(?:^|(?<=  ))\w+(?=: )|\b[a-z_]+(?:\.\w+)+")  # before a cell's values, or anywhere if it has dots
_LIST = re.compile(r"(?<![\w.])\w+(\.\w+)*(, \w+(\.\w+)*)+")
_MOST_LABELS = 6
_PLAIN_WORD = re.compile(r"[a-z]+[,:]?( (?!\d{4}-\d\d)|$)")  # so neither a file's name nor a survey's title
_UNACCENTED = str.maketrans("łøđħı", "lodhi") | dict.fromkeys(range(0x300, 0x370))


def searchable(text: str) -> str:
    """Without case or accents, so that `lodz` finds Łódź, and it is sorted under L."""
    return unicodedata.normalize("NFKD", text.casefold()).translate(_UNACCENTED)


def sentence(text: str) -> str:
    """With a capital and a full stop. A name at its start is left as it is spelt."""
    text = text[0].upper() + text[1:] if _PLAIN_WORD.match(text) else text
    return text if text.endswith((".", "?")) else f"{text}."


def with_labels(text: str, form: Form) -> str:
    """The shell knows a cell by its key, and the screens by its label."""

    def listed(names: re.Match[str]) -> str:
        keys = names[0].split(", ")
        if not all(map(form.find, keys)):
            return names[0]
        more = f" and {len(keys) - _MOST_LABELS:,} more" if len(keys) > _MOST_LABELS else ""
        return "; ".join(label_of(form, key) for key in keys[:_MOST_LABELS]) + more  # labels hold commas

    return _KEY.sub(lambda key: label_of(form, key[0]), _LIST.sub(listed, text))


def without_ids(text: str) -> str:
    """A survey's title is its site, its date and its id in brackets."""

    def dropped(title: re.Match[str]) -> str:
        is_id = title[1] or is_issued(record_of(title[2].removesuffix(SECOND_ENTRY)))
        return title[1] or "" if is_id else title[0]

    return _ID.sub(dropped, text)


def with_titles(text: str, titles: Mapping[str, str]) -> str:
    """Where a message has only a survey's id, as within a command, its site and date are said."""

    def named(command: re.Match[str]) -> str:
        title = next((titles[word] for word in _WORD.findall(command[0]) if word in titles), "")
        return for_screen(f": {command[0]}")[2:] + (f", on {title}" if title and title not in text else "")

    text = without_ids(text)
    return _WORD.sub(lambda word: titles.get(word[0], word[0]), _COMMAND.sub(named, text))


def for_screen(text: str) -> str:
    """A sentence that advises an option is left out, unless it is all that there is to say."""
    text = text.replace("'fieldkit restore' a backup", "restore a backup")
    text = _COMMAND.sub(lambda command: f"'{IN_THE_MENU[command[1] or command[2]]}' in the menu", without_ids(text))
    text = _FILTERS.sub("the home screen's filter", text).replace("with --layout fish", "with 'Export the fish'")
    text = _TWICE.sub(r"\1 shows and settles", text)
    sentences = _SENTENCE_END.split(text)
    kept = [sentence for sentence in sentences if not OPTION.search(_QUOTED.sub("", sentence))]
    return re.sub(";$", ".", " ".join(kept)) if kept and kept != sentences else text
