"""The keys that a person would press for an RHS survey, worked out from docs/keys.md and not from the keyer."""

ENTER, GO_TO, QUIT = "\r", "\x07", "\x11"
TREES = ["none", "isolated", "regular", "clumps", "semi_continuous", "continuous"]


def _under(answers, prefix):
    return [value for key, value in answers.items() if key.startswith(prefix)]


def _until_absent(values, absent, end=""):
    """Each value up to the last that is there, then * for the rest."""
    last = max((n for n, value in enumerate(values) if value != absent), default=-1)
    return "".join(value + end for value in values[: last + 1]) + ("*" if last < len(values) - 1 else "")


def counts_and_structures(answers):
    keys = _until_absent(_under(answers, "count."), "0", ENTER) + _until_absent(
        _under(answers, "structure."), "0", ENTER
    )
    return keys + "".join(answers[key][0] for key in ("realigned", "overdeepened", "impounded"))


def spot_checks(answers, ditto=True):
    keys, previous = "", [None] * 16
    for spot in range(1, 11):
        column = _under(answers, f"spot.{spot}.")
        for value, before in zip(column[:16], previous, strict=False):
            keys += '"' if ditto and value == before else value
        keys += "!" if set(column[16:]) == {"NV"} else _until_absent(column[16:], "-")
        previous = column
    return keys + answers["extra_substrates"] + _until_absent(_under(answers, "veg."), "-")


def sweep_up(answers):
    runs = ("land_use.left.", "land_use.right.", "profile.left.", "profile.right.")
    keys = "".join(_until_absent(_under(answers, run), "-") for run in runs)
    keys += "".join(str(TREES.index(trees) + 1) for trees in _under(answers, "trees."))
    return keys + _until_absent(_under(answers, "tree_feature."), "-") + _until_absent(_under(answers, "feature."), "-")


def worked_example(answers, ditto=True):
    """The 421 values of a worked example, with the jumps past the fields that it leaves out."""
    keys = answers["site"] + ENTER + answers["date"] + ENTER
    keys += GO_TO + "riffles" + ENTER + counts_and_structures(answers)
    keys += ENTER + spot_checks(answers, ditto) + sweep_up(answers)
    keys += GO_TO + "braided" + ENTER + _until_absent(_under(answers, "special."), "-")
    return keys + GO_TO + "recent" + ENTER + answers["management"][0]


def whole_survey(answers):
    """Every required field, A to R, in order and with no jump: only characters and Enter, so it can be pasted."""

    def lines(*keys):
        return "".join(answers.get(key, "") + ENTER for key in keys)

    def initials(*keys, letters=1):
        return "".join("+".join(code[:letters] for code in answers[key].split("+")) for key in keys)

    keys = lines("site", "date", "surveyor", "river", "position.spot1", "position.spot6", "position.end")
    keys += initials("channel_type", "adverse", "bed_visible", "safety_form") + lines("photo_count")
    keys += initials("surveyed_from") + {"shallow_vee": "1", "deep_vee": "2", "no_sides": "7"}[answers["valley.form"]]
    keys += initials("valley.flat_bottom", "valley.terraces") + counts_and_structures(answers) + initials("spot1_end")
    keys += spot_checks(answers, ditto=False) + sweep_up(answers)
    for bank in ("left", "right"):
        keys += lines(f"dimension.{bank}.banktop_height_m") + initials(f"dimension.{bank}.banktop_is_bankfull")
    keys += lines("dimension.bankfull_width_m", "dimension.water_width_m", "dimension.water_depth_m")
    keys += initials("dimension.bed_material", "dimension.location")
    keys += lines("dimension.location_details") if answers["dimension.location"] == "other" else ""
    keys += _until_absent(_under(answers, "special."), "-") + initials("choked")
    keys += _until_absent(_under(answers, "nuisance."), "-")
    keys += initials("impacts", letters=2) + initials("management") + initials("animals", letters=2) + lines("notes")
    return keys + initials("alders", "diseased_alders", *(f"qc.Q{n}" for n in range(1, 8)))
