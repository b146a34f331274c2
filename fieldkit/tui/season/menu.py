"""The menu of every action, which is searched by typing, and the keys that go straight to some of them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from fieldkit.tui.screens import Item, PageScreen
from fieldkit.tui.season import findings, history, photos, projects, sites, surveys, upkeep, what_if, writing
from fieldkit.tui.season.context import Home
from fieldkit.tui.wording import IN_THE_MENU
from fieldkit.writers.text import BLANK, Line, strong


@dataclass(frozen=True)
class Action:
    title: str
    about: str  # it is searched too, so it holds the other words that someone might type
    run: Callable[[Home], None]
    key: str = ""


def _import(home: Home, *, site_list: bool) -> None:
    from fieldkit.tui.season import importing

    (importing.import_sites if site_list else importing.import_surveys)(home)


def _indices(home: Home) -> None:
    from fieldkit.tui.season import inverts

    inverts.indices(home)


def _outputs(home: Home) -> None:
    heading = " · ".join(filter(None, ("Reports and exports", home.chosen_by())))
    home.pop_up(heading, _items(home, ["write"]))


def _keys(home: Home) -> None:
    home.fieldkit.open_screen(PageScreen("Keys", _key_lines()))


ACTIONS = {
    "survey": [
        Action("Start a survey", "key a new sheet", surveys.start, "Ctrl+N"),
        Action(IN_THE_MENU["set"], "resume, edit or correct it", surveys.open_survey),
        Action("Start a survey with this header", "duplicate its site", surveys.duplicate, "Ctrl+D"),
        Action("Scores and their working", "explain each point", findings.working, "F3"),
        Action("What if", "try measures on a copy", what_if.try_what_if, "F6"),
        Action("Read the answers", "show the whole survey", findings.answers),
        Action(IN_THE_MENU["compare"], "what changed, and why", findings.compare),
        Action("Among like sites", "its context and percentile", findings.context),
        Action(IN_THE_MENU["history"], "who changed what; undo", history.show_history, "F7"),
        Action(IN_THE_MENU["rekey"], "double entry: rekey it blind", surveys.rekey),
        Action(IN_THE_MENU["differences"], "double entry: differences", surveys.differences),
        Action(IN_THE_MENU["delete"], "double entry: give it up", surveys.drop_second_entry),
        Action("Delete or restore the survey", "nothing is erased", lambda home: home.delete(), "Delete"),
    ],
    "team": [
        Action(IN_THE_MENU["sync"], "USB stick or shared folder", upkeep.sync, "F5"),
        Action(IN_THE_MENU["photos add"], "match a camera's pictures", photos.add),
        Action("Import surveys", "from CSV, Excel or a phone", partial(_import, site_list=False)),
        Action(IN_THE_MENU["approve"], "review many at once", surveys.approve, "Ctrl+A"),
        Action(IN_THE_MENU["merge"], "one laptop's file", upkeep.merge),
    ],
    "sites": [
        Action(IN_THE_MENU["sites import"], "from a table, GPS or GIS", partial(_import, site_list=True)),
        Action("Add a site", "put one on the list", sites.add),
        Action("Change the site", "assign it; river, access", sites.change),
        Action(IN_THE_MENU["sites join"], "rename its surveys", sites.join),
        Action("Check the sites", "far visits and spellings", sites.check),
    ],
    "findings": [
        Action("Rank the sites", "worst first, with pressures", findings.rank),
        Action("Trend", "change between visits", findings.trend),
        Action("Score the surveys", "a table of all that are listed", findings.scores),
        Action(IN_THE_MENU["check"], "gaps, errors and warnings", findings.check, "F4"),
        Action("Fish numbers", "density, biomass, condition", findings.fish),
        Action("Invertebrate indices", "HBI, BMWP, WHPT from counts", _indices),
        Action("Verify the rules", "against recorded scores", findings.verify),
    ],
    "write": [
        Action("Report as a workbook", "Excel: scores, charts and data", partial(writing.report, as_pdf=False)),
        Action("Report as a PDF", "to read, for a client", partial(writing.report, as_pdf=True)),
        Action("Export a survey in each row", "data, .xlsx or .csv", partial(writing.export, layout="table")),
        Action("Export the RHS worksheet", "a survey in each column", partial(writing.export, layout="rhs")),
        Action("Export the fish", "a line for each fish", partial(writing.export, layout="fish")),
        Action("Export sites as a GeoPackage", "a GIS map for QGIS", partial(writing.site_points, ending=".gpkg")),
        Action("Export sites as KML", "a map for Google Earth", partial(writing.site_points, ending=".kml")),
        Action("Export sites as GeoJSON", "a GIS map for the web", partial(writing.site_points, ending=".geojson")),
        Action("Print this survey", "as a filled-in form", partial(writing.forms_to_print, only_selected=True)),
        Action("Print the surveys listed", "a form for each", partial(writing.forms_to_print, only_selected=False)),
        Action("Blank form to print", "paper for a wet day", partial(writing.blank, printable=True)),
        Action("Blank workbook to fill in", "a template for colleagues", partial(writing.blank, printable=False)),
    ],
    "view": [
        Action("Surveys", "list every survey", lambda home: home.show("surveys")),
        Action(IN_THE_MENU["sites"], "this season's progress", lambda home: home.show("sites")),
        Action(IN_THE_MENU["conflicts"], "conflicts, drafts, reviews", lambda home: home.show("attention")),
        Action(IN_THE_MENU["undelete"], "to undelete one", lambda home: home.show("deleted"), "Ctrl+R"),
        Action("Filter", "by river, surveyor or state", lambda home: home.ask_filter(), "Ctrl+F"),
        Action("Sort", "order by any column", lambda home: home.ask_order(), "Ctrl+O"),
        Action("Reports and exports", "all that can be written", _outputs, "Ctrl+E"),
    ],
    "project": [
        Action("Make a backup", "verified, with the photos", upkeep.back_up),
        Action(IN_THE_MENU["restore"], "go back to it", upkeep.restore),
        Action(IN_THE_MENU["settings"], "season, name, time zone, theme", upkeep.settings),
        Action(IN_THE_MENU["doctor"], "doctor: is it sound?", upkeep.doctor),
        Action("Open another project", "recent, new or the demo", projects.switch_project),
        Action("Keys", "help", _keys, "F1"),
        Action("Quit", "exit; everything is saved", lambda home: home.fieldkit.route("ctrl+q"), "Ctrl+Q"),
    ],
}

# As `?` lists them. A test holds docs/home.md to this.
KEYS = (
    ("Ctrl+P or F2", "opens the menu of every action; type to search it"),
    ("Tab", "goes to the next view: surveys, sites, or what needs attention"),
    ("letters", "filter by site, river, date, form, surveyor or state; Esc clears"),
    ("Ctrl+F", "shows only one river, surveyor, state, form or year"),
    ("Ctrl+O", "sorts; so does a click on a column's heading"),
    ("Enter", "opens the survey, or deals with the site or the need"),
    ("Ctrl+N", "starts a survey"),
    ("Ctrl+D", "starts a survey with this one's header"),
    ("F3 or Ctrl+W", "shows the survey's scores and their working"),
    ("F4", "checks the surveys listed"),
    ("F5", "syncs with a stick or a shared folder"),
    ("F6", "tries a what-if on the survey"),
    ("F7", "shows the survey's history, from which it can be put back"),
    ("Ctrl+A", "approves some or all of the surveys listed"),
    ("Ctrl+E", "writes a report or an export of the surveys listed"),
    ("Delete", "deletes the survey; among the deleted ones, restores it"),
    ("Ctrl+Z", "restores the survey just deleted"),
    ("Ctrl+R", "shows the deleted surveys, or the others again"),
    ("? or F1", "lists these keys"),
    ("Ctrl+T", "turns the sunlight theme on or off"),
    ("F9", "turns ASCII mode on or off"),
    ("Ctrl+Q", "quits"),
)
_SAME_AS = {"?": "f1", "ctrl+w": "f3", "f2": "ctrl+p"}


def _key_lines() -> Iterator[Line]:
    yield strong("The home screen")
    yield from (Line(f"{key:<12}  {does}", indent=1) for key, does in KEYS)
    yield from (BLANK, Line("The mouse works too. Click a tab, a heading, a row, or a key at the foot of any screen."))


def _items(home: Home, groups: list[str]) -> list[Item]:
    return [
        Item(
            action.title, partial(action.run, home), group if len(groups) > 1 else "", "title", action.about, action.key
        )
        for group in groups
        for action in ACTIONS[group]
    ]


def press(home: Home, key: str) -> None:
    key = _SAME_AS.get(key, key)
    if key == "ctrl+p":
        home.pop_up(f"Menu · {home.selection()}", _items(home, list(ACTIONS)))
    for action in (action for group in ACTIONS.values() for action in group if action.key.lower() == key):
        action.run(home)
