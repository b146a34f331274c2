"""The library's messages as the screens show them: with no ids, and naming the menu rather than the shell."""

import re

from fieldkit.store.identity import SECOND_ENTRY, is_issued, record_of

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
_ID = re.compile(r"( \d{4}-\d\d-\d\d)? \[([^\]\s]+)\]")
OPTION = re.compile(r"""(?<![^\s(])--([a-z]+(?:-[a-z]+)*)\b(?: ("[^"]*"|[^\s,;]*[^\s,;.]))?""")
_SENTENCE_END = re.compile(r"(?<=[.?;]) ")


def without_ids(text: str) -> str:
    """A survey's title is its site, its date and its id in brackets."""

    def dropped(title: re.Match[str]) -> str:
        is_id = title[1] or is_issued(record_of(title[2].removesuffix(SECOND_ENTRY)))
        return title[1] or "" if is_id else title[0]

    return _ID.sub(dropped, text)


def for_screen(text: str) -> str:
    """A sentence that advises an option is left out, unless it is all that there is to say."""
    text = _COMMAND.sub(lambda command: f"'{IN_THE_MENU[command[1] or command[2]]}' in the menu", without_ids(text))
    kept = [sentence for sentence in _SENTENCE_END.split(text) if not OPTION.search(sentence)]
    return re.sub(";$", ".", " ".join(kept)) if kept and OPTION.search(text) else text
