"""What the screen says at the measuring board: how to key, the catch by pass, the estimate, and whether to stop."""

from dataclasses import replace

from fieldkit.scoring.catch import by_pass
from fieldkit.scoring.fishing import Abundance, Fishing, SpeciesCatch, read_fishing
from fieldkit.scoring.removal import Estimator, is_enough, is_falling
from fieldkit.survey.species import BROWN_TROUT
from fieldkit.tui.board import BoardKeyer
from fieldkit.tui.paint import Spans, fit, flow, wrap

HINTS = (
    ("/", "next pass"),
    ("^Z", "undo"),
    ("F8", "mm or cm"),
    ("F2", "other species"),
    ("?", "keys"),
    ("^Q", "quit"),
    ("F3", "working"),
    ("F4", "checks"),
)


def prompt(keyer: BoardKeyer) -> str:
    if not keyer.species or keyer.cell.field.codes:
        return f"Pass {keyer.pass_}, species"
    return f"Pass {keyer.pass_}, {keyer.species.replace('_', ' ')}, length in {keyer.unit}"


def how_to_key(keyer: BoardKeyer) -> str:
    length = "112" if keyer.unit == "mm" else "11.2"
    return (
        f"Type a species' code, then each length in {keyer.unit} and Enter. {length} 15 is a fish of 15 g;"
        f" {length}x6 is six alike; x20 is twenty not measured."
    )


class Tally:
    """The catch so far. It is read again only when the survey has changed."""

    def __init__(self, keyer: BoardKeyer) -> None:
        self._keyer = keyer
        self._survey = keyer.draft.survey
        self._fishing = read_fishing(self._survey)

    @property
    def is_shown(self) -> bool:
        return self._keyer.in_catch

    def _so_far(self) -> Fishing:
        """A pass that the board has not reached has not caught nothing: it has not been run."""
        if self._survey is not self._keyer.draft.survey:
            self._survey = self._keyer.draft.survey
            self._fishing = read_fishing(self._survey)
        assert self._fishing
        caught_in = (fish.pass_ or 0 for catch in self._fishing.by_species.values() for fish in catch.fish)
        return replace(self._fishing, passes=max(self._keyer.pass_, *caught_in, 1))

    def lines(self, width: int, most_species: int) -> list[Spans]:
        """The first few species, and then the advice. That goes by brown trout, or else by the commonest fish."""
        fishing = self._so_far()
        found = [(each, fishing.abundance(each.fish, Estimator())) for each in fishing.by_species.values()]
        if not found:
            return wrap(f"No fish yet, in pass {fishing.passes}.", width, "faint")
        found.sort(key=lambda pair: (pair[0].species.name != BROWN_TROUT, -pair[1].caught))
        chief, *others = found
        others.sort(key=lambda pair: pair[0].label != self._keyer.species)
        lines = [line for pair in (chief, *others)[:most_species] for line in flow(_species_items(*pair), width, " ")]
        return lines + wrap(_advice(*chief), width, "good" if is_enough(chief[1].catches) else "key")


def _short(catch: SpeciesCatch) -> str:
    return fit(catch.title, 18).rstrip()


def _species_items(catch: SpeciesCatch, abundance: Abundance) -> list[Spans]:
    catches = f"by pass {by_pass(abundance.catches)}" if abundance.catches else f"{abundance.caught} caught"
    number = f"a minimum of {abundance.caught}"
    if estimate := abundance.estimate:
        kind = "rough estimate" if estimate.is_rough else "estimate"
        number = f"{kind} {estimate.number:.0f} (95%: {estimate.interval_text()})"
    return [[(f"{_short(catch)}:", "title")], [(f"{catches};", "value")], [(number, "value")]]


def _advice(catch: SpeciesCatch, abundance: Abundance) -> str:
    catches = abundance.catches
    if not catches:
        return f"No estimate: {abundance.obstacle}."
    if len(catches) == 1:
        return "A single pass gives only a minimum. / starts pass 2."
    if is_enough(catches):
        verdict = "falling enough to stop"
    elif is_falling(catches):
        verdict = "not falling enough; fish again"
    else:
        verdict = "not falling; fish again"
    return f"If pass {len(catches)} ends here, {_short(catch)}: {verdict}."
