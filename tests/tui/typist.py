"""The keys that a person would press for an RHS survey, worked out from docs/keys.md and not from the keyer."""

ENTER, GO_TO, QUIT = "\r", "\x07", "\x11"
TREES = ["none", "isolated", "regular", "clumps", "semi_continuous", "continuous"]
BANKS = ("left", "right")


def _names(text):
    return dict(pair.split("=") for pair in text.split())


# As docs/keys.md lists them. An entry that is not here is keyed by its code on the sheet.
NAMES = {
    "count.": _names("riffles=RI pools=PO unveg_point_bars=UP veg_point_bars=VP"),
    "structure.": _names(
        "weirs=WE bridges=BR outfalls=OU fords=FD deflectors=DE other=OT major=MA intermediate=IN minor=MI"
        " culverts=CU footbridges=FE"
    ),
    "veg.": _names(
        "mosses=MO emergent_herbs=HE emergent_reeds=RE floating_rooted=FR free_floating=FF amphibious=AM"
        " submerged_broad=SB submerged_linear=SL submerged_fine=SF algae=AL"
    ),
    "land_use.": {},
    "profile.": _names(
        "vertical=VE vertical_toe=VT steep=ST gentle=GE composite=CO natural_berm=NB resectioned=RE"
        " reinforced_whole=RW reinforced_top=TP reinforced_toe=TE two_stage=TS poached=PO embanked=EM"
        " setback_embankment=SE"
    ),
    "feature.": _names("deadwater=DE silt_deposit=SI sand_deposit=SA gravel_deposit=GD"),
    "special.": _names(
        "braided=BR side_channel=SC waterfall_high=WH waterfall_low=WL cascade=CA large_boulders=LB debris_dam=DD"
        " leafy_debris=LD reed_fringe=RF quaking_bank=QB sink_hole=SH backwater=BA floodplain_boulders=FB"
        " water_meadow=WM fen=FE bog=BO wet_woodland=WW marsh=MA flush=FL open_water=OW other=OT"
    ),
}


def _under(answers, prefix):
    return [value for key, value in answers.items() if key.startswith(prefix)]


def _until_absent(values, absent, end=""):
    """Each value up to the last that is there, then * for the rest."""
    last = max((n for n, value in enumerate(values) if value != absent), default=-1)
    return "".join(value + end for value in values[: last + 1]) + ("*" if last < len(values) - 1 else "")


def _named(answers, prefix, names=None):
    """The name of each tick or count, with its value unless that is P or 1, and then * for the others."""
    ticks = {key.removeprefix(prefix): value for key, value in answers.items() if key.startswith(prefix)}
    if set(ticks.values()) == {"NV"}:
        return "!"
    keys = ""
    for entry, value in ticks.items():
        if value not in ("-", "0"):
            keys += "".join(NAMES[names or prefix].get(part, part) for part in entry.split("."))
            keys += "" if value in ("P", "1") else value
    return keys + "*"


def _shares(answers):
    return "".join(answers[key][0] for key in ("realigned", "overdeepened", "impounded"))


def _trees(answers):
    return "".join(str(TREES.index(trees) + 1) for trees in _under(answers, "trees."))


def _physical(answers, spot, ditto):
    """Sections E and F of one spot-check."""
    column, previous = (_under(answers, f"spot.{n}.")[:16] for n in (spot, spot - 1))
    return "".join(
        '"' if ditto and value == before else value
        for value, before in zip(column, previous or [None] * 16, strict=True)
    )


def counts_and_structures(answers):
    keys = "".join(_until_absent(_under(answers, run), "0", ENTER) for run in ("count.", "structure."))
    return keys + _shares(answers)


def spot_checks(answers, ditto=True):
    keys = ""
    for spot in range(1, 11):
        plants = _under(answers, f"spot.{spot}.veg.")
        keys += _physical(answers, spot, ditto) + ("!" if set(plants) == {"NV"} else _until_absent(plants, "-"))
    return keys + answers["extra_substrates"] + _until_absent(_under(answers, "veg."), "-")


def sweep_up(answers):
    runs = ("land_use.left.", "land_use.right.", "profile.left.", "profile.right.")
    keys = "".join(_until_absent(_under(answers, run), "-") for run in runs) + _trees(answers)
    return keys + _until_absent(_under(answers, "tree_feature."), "-") + _until_absent(_under(answers, "feature."), "-")


def parts_in_order(answers, ditto=True):
    """A worked example with every cell keyed in its turn, and the jumps past the fields that it leaves out."""
    return _parts(
        answers,
        counts_and_structures(answers),
        spot_checks(answers, ditto),
        sweep_up(answers),
        _until_absent(_under(answers, "special."), "-"),
    )


def parts_by_name(answers):
    """The same, keyed as the manual recommends."""
    counts = _named(answers, "count.") + _named(answers, "structure.") + _shares(answers)
    spots = "".join(
        _physical(answers, spot, ditto=True) + _named(answers, f"spot.{spot}.veg.", "veg.") for spot in range(1, 11)
    )
    spots += answers["extra_substrates"] + _named(answers, "veg.")
    sweep = "".join(_named(answers, f"{run}.{bank}.", f"{run}.") for run in ("land_use", "profile") for bank in BANKS)
    sweep += _trees(answers) + _until_absent(_under(answers, "tree_feature."), "-") + _named(answers, "feature.")
    return _parts(answers, counts, spots, sweep, _named(answers, "special."))


def _parts(answers, counts, spots, sweep, special):
    return {
        "A": answers["site"] + ENTER + answers["date"] + ENTER + GO_TO + "riffles" + ENTER,
        "C and D": counts + ENTER,
        "Spot-checks": spots,
        "H to K": sweep,
        "M and P": GO_TO + "braided" + ENTER + special + GO_TO + "recent" + ENTER + answers["management"][0],
    }


def worked_example(answers):
    """The 421 values of a worked example, keyed as the manual recommends."""
    return "".join(parts_by_name(answers).values())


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
