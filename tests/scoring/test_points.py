"""The points method, on a small form of its own. Expected values are worked by hand from docs/forms.md."""

from pathlib import Path

import pytest

from fieldkit.errors import DefinitionError
from fieldkit.scoring import Rulebook
from fieldkit.survey.definition import parse_form
from fieldkit.survey.survey import Survey

FORM = """
format = 1
name = "ditch"
version = 1
title = "Ditch"
codes.level = { list = [["L", "low"], ["M", "medium"], ["H", "high"]] }
codes.yes = { list = [["Y", "yes"], ["N", "no"]], absent = "N" }

[[section]]
title = "Visit"
field = [
    { key = "site", label = "Site" },
    { key = "date", label = "Date", type = "date" },
    { key = "surveyor", label = "Surveyor" },
    { key = "wet", label = "Wet", codes = "yes" },
    { key = "flowing", label = "Flowing", codes = "yes", when = ["wet is Y"] },
    { key = "speed", label = "Speed", codes = "level", when = ["flowing is Y"] },
    { key = "smell", label = "Smell", codes = "level", optional_if = ["wet is N"] },
    { key = "reeds.left", label = "Left reeds", codes = "level", most = 2 },
    { key = "reeds.right", label = "Right reeds", codes = "level", most = 2 },
    { key = "weed", label = "Weed", codes = "level", many = true, extendable = true },
    { key = "litter", label = "Litter", codes = "level", need = "optional" },
    { key = "top_m", label = "Top width", type = "number", unit = "m" },
    { key = "bed_m", label = "Bed width", type = "number", unit = "m" },
    { key = "voles", label = "Voles", type = "integer", none_is_zero = true },
]

[[check]]
id = "wider"
level = "error"
when = ["bed_m > top_m"]
message = "The bed is wider than the top."
"""
HEAD = 'name = "own"\ntitle = "Own"\nform = "ditch"\nmethod = "points"\n'
LEVELS = "points = { L = 1, M = 2, H = 6 }"
BANKS = f'title = "Reeds", keys = ["reeds.left", "reeds.right"], {LEVELS}'
STEPS = "steps = [[1, 2], [2.5, 5]]"
WIDTH = f'keys = ["top_m"], {STEPS}'
WIDTHS = f'title = "Widths", keys = ["top_m", "bed_m"], {STEPS}'
CLASSES = 'classes.list = [{ from = 0, class = "C" }, { from = 0.8, class = "B" }, { from = 5, class = "A" }]\n'


def part(*components, settings="", name="all"):
    listed = ", ".join(f"{{ {component} }}" for component in components)
    return f'[[part]]\nname = "{name}"\n{settings}\ncomponent = [{listed}]\n'


def levels(key):
    return f'keys = ["{key}"], {LEVELS}'


def scored(rules, answers, version=1, **options):
    Path("own.toml").write_text(HEAD + rules)
    form = parse_form(FORM.replace("version = 1", f"version = {version}"), "ditch.toml")
    return Rulebook(Path("own.toml")).score(Survey("test", form, {}).with_values(answers), **options)["own"]


def working(score):
    return [award.reason for each in score.parts for award in each.awards]


@pytest.mark.parametrize(
    ("component", "answers", "points", "line"),
    [
        (levels("weed"), {"weed": "L+H"}, 3.5, "Weed: mean of L 1 and H 6"),
        (levels("weed") + ', mode = "sum"', {"weed": "L+H"}, 7, "Weed: L 1 + H 6"),
        (levels("weed") + ', mode = "sum"', {"weed": "L+moss"}, 1, "Weed: L 1 + moss 0"),
        (levels("weed") + ", other_words = 3", {"weed": "L+moss"}, 2, "Weed: mean of L 1 and moss 3"),
        (
            BANKS,
            {"reeds.left": "L+M", "reeds.right": "H"},
            3.75,
            "Reeds, mean of the banks: left mean of L 1 and M 2; right H 6",
        ),
        (BANKS + ', mode = "sum"', {"reeds.left": "L+M", "reeds.right": "H"}, 9, "Reeds: L 1 + M 2 + H 6"),
        (WIDTH, {"top_m": "0.99"}, 0, "Top width: 0.99 m (under 1: 0)"),
        (WIDTH, {"top_m": "1"}, 2, "Top width: 1 m (from 1: 2)"),
        (WIDTH, {"top_m": "2.49"}, 2, "Top width: 2.49 m (from 1: 2)"),
        (WIDTH, {"top_m": "2.5"}, 5, "Top width: 2.5 m (from 2.5: 5)"),
        (
            WIDTHS,
            {"top_m": "3", "bed_m": "1"},
            3.5,
            "Widths, mean of the fields: top_m 3 m (from 2.5: 5); bed_m 1 m (from 1: 2)",
        ),
        (
            WIDTHS + ', mode = "sum"',
            {"top_m": "3", "bed_m": "1"},
            7,
            "Widths: top_m 3 m (from 2.5: 5) + bed_m 1 m (from 1: 2)",
        ),
        (
            'title = "Life", mode = "present", points = { wet = 1, voles = 4 }',
            {"wet": "Y", "voles": "0"},
            1,
            "Life: wet 1",
        ),
    ],
)
def test_each_kind_of_component(component, answers, points, line):
    score = scored(part(component), answers)
    assert (score.value, working(score)) == (points, [line])


@pytest.mark.parametrize(
    ("settings", "points", "last_line"),
    [
        ("cap = 2", 2, "Weed: M 2"),
        ("cap = 1.5", 1.5, "raw sum 2 capped at 1.5"),
        ("floor = 3", 3, "raw sum 2 raised to the floor of 3"),
        ('zero_when = [{ key = "wet", is = "N", why = "dry" }]', 0, "the whole part is 0: dry"),
    ],
)
def test_caps_floors_and_zero_rules(settings, points, last_line):
    score = scored(part(levels("weed"), settings=settings), {"weed": "M", "wet": "N"})
    assert (score.value, working(score)[-1]) == (points, last_line)


def test_a_zero_rule_needs_its_own_field_answered():
    rules = part(levels("weed"), settings='zero_when = [{ key = "wet", is = "N", why = "dry" }]')
    assert (scored(rules, {"weed": "M"}).gaps, scored(rules, {"wet": "N"}).value) == (["wet"], 0)


@pytest.mark.parametrize(
    ("component", "answers", "points", "gaps"),
    [
        (levels("speed"), {"wet": "Y", "flowing": "Y", "speed": "H"}, 6, []),
        (levels("speed"), {"wet": "Y", "flowing": "Y"}, None, ["speed"]),
        (levels("speed"), {"wet": "Y", "flowing": "N", "speed": "H"}, 0, []),
        (levels("speed"), {"wet": "N"}, 0, []),
        (levels("speed"), {"wet": "Y"}, None, ["flowing"]),
        (levels("speed"), {}, None, ["wet"]),
        (levels("smell"), {"wet": "N"}, 0, []),
        (levels("smell"), {"wet": "Y"}, None, ["smell"]),
        (levels("weed") + ', when = ["top_m > 2"]', {"weed": "H", "top_m": "2"}, 0, []),
        (levels("weed") + ', when = ["top_m > 2"]', {"weed": "H", "top_m": "3"}, 6, []),
        (levels("weed") + ', when = ["top_m > 2"]', {"weed": "H"}, None, ["top_m"]),
        (BANKS, {"reeds.left": "H"}, None, ["reeds.right"]),
        (BANKS + ", optional = true", {"reeds.left": "H"}, 6, []),
        (levels("litter") + ", optional = false", {}, None, ["litter"]),
        (levels("litter"), {}, None, ["litter"]),  # nothing at all is answered
    ],
)
def test_which_unanswered_fields_are_gaps(component, answers, points, gaps):
    score = scored(part(component), answers)
    assert (score.value, score.gaps) == (points, gaps)


def test_an_optional_field_that_is_unanswered_is_named():
    score = scored(part(levels("litter"), WIDTH), {"top_m": "1"})
    assert (score.value, score.caveats) == (2, ["Optional and unanswered, so left out: litter."])


def test_a_failed_error_check_withholds_and_a_running_total_has_no_class():
    rules = f'{CLASSES}classes.best = "high"\n{part(WIDTH)}'
    answers = {"top_m": "1", "bed_m": "2"}
    assert (scored(rules, answers).value, scored(rules, answers).faults) == (None, ["The bed is wider than the top."])
    running = scored(rules, answers, provisional=True)
    assert (running.value, running.grade) == (2, None)


@pytest.mark.parametrize(("best", "scale"), [("high", ("A", "B", "C")), ("low", ("C", "B", "A"))])
def test_tenths_reach_a_class_limit_and_the_file_says_which_end_is_best(best, scale):
    parts = part('keys = ["top_m"], steps = [[0, 0.7]]') + part('keys = ["bed_m"], steps = [[0, 0.1]]', name="bed")
    score = scored(f'{CLASSES}classes.best = "{best}"\n{parts}', {"top_m": "1", "bed_m": "1"})
    assert (score.value, score.grade, score.scale) == (0.8, "B", scale)


def test_thirds_add_up_to_a_whole_number():
    third = 'keys = ["weed"], points = { L = 1, M = 0, H = 0 }'
    assert scored("".join(part(third, name=name) for name in "abc"), {"weed": "L+M+H"}).value == 1


def test_a_component_can_be_for_some_versions_of_the_form():
    rules = part(WIDTH + ", to_version = 1", levels("weed"), levels("added_later") + ", from_version = 3")
    assert [scored(rules, {"top_m": "3", "weed": "L"}, version).value for version in (1, 2)] == [6, 1]
    assert scored(part(WIDTH + ", from_version = 2"), {"top_m": "3"}).value is None


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ("", "own.toml: it has no [[part]]."),
        (part(), "part 1 'all': it has no [[part.component]]."),
        (part(WIDTH) + part(WIDTH), "part 2 'all': another part is also named all."),
        (part(WIDTH, name="a.b"), "'name' is 'a.b'; it should be letters"),
        (part(WIDTH, name="class"), "a part cannot be named class"),
        ('score = "status"\n' + part(WIDTH), "a score cannot be named status"),
        (part(WIDTH, settings="cap = 1\nfloor = 2"), "'floor' is 2, which is above the 'cap' of 1."),
        (part(WIDTH, settings="caps = 1"), "part 1 'all': 'caps' is not a setting here. Did you mean cap?"),
        (
            part(WIDTH, levels("wed")),
            "component 2: these rules read 'wed', which the ditch form lacks in version 1. Did",
        ),
        (part('keys = ["weed"]'), "component 1: it needs either 'points', for codes, or 'steps', for numbers."),
        (part(f"keys = [], {LEVELS}"), "component 1: it names no field."),
        (part(levels("top_m")), "component 1: 'top_m' is a number, so it takes 'steps'"),
        (part(levels("site")), "component 1: these rules need 'site' to hold codes."),
        (part(f'keys = ["weed"], {STEPS}'), "component 1: these rules need 'weed' to be a number."),
        (part('keys = ["weed"], points = { L = 1, M = 2 }'), "component 1: 'points' has no value for H."),
        (part(levels("wet")), "component 1: 'points' has L, but the codes of wet are Y, N."),
        (part('keys = ["top_m"], steps = [[2, 1], [1, 2]]'), "it should be pairs in rising order"),
        (part('mode = "present", points = { weed = 1 }'), "every answer to 'weed' would count as present."),
        (part(WIDTH + ', when = ["wet is Q"]'), "component 1: in 'wet is Q', Q is not a code of wet."),
        (part(WIDTH, WIDTH + ", from_version = 2, optinal = true"), "component 2: 'optinal' is not a setting"),
        (CLASSES + part(WIDTH), "classes: 'best' is missing; it should be one of high, low."),
    ],
)
def test_a_faulty_rule_file_is_located(rules, message):
    with pytest.raises(DefinitionError) as refused:
        scored(rules, {})
    assert str(refused.value).startswith("own.toml")
    assert message in str(refused.value)
