"""Two letters for each numbered tick: the first and last of its word, as in GD for good.

A digit fits almost any cell, so one that is dropped or doubled shifts every later answer. A slip in letters is refused.
"""

from collections import Counter

from fieldkit.survey.fields import Field


def abbreviations(field: Field) -> dict[str, str]:
    """The code that each pair of letters enters, in a cell that averages two ticks. No code's own keys are taken."""
    if not field.codes or field.most != 2:
        return {}
    words = {code.value: code.value.partition("_")[0].upper() for code in field.codes.codes if code.typed.isdigit()}
    pairs = {value: word[0] + word[-1] for value, word in words.items() if word.isalpha()}
    uses = Counter(pairs.values())
    return {pair: value for value, pair in pairs.items() if uses[pair] == 1 and not field.codes.could_start(pair)}
