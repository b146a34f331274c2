"""Page one: for each form, the findings in a few sentences, a map coloured by class, and the worst reaches."""

import datetime
from dataclasses import replace

from fieldkit.findings.scores import class_place
from fieldkit.reports.pdf.maps import map_of
from fieldkit.reports.pdf.points import legend_of
from fieldkit.reports.pdf.ranking import ranking_table, visits_table
from fieldkit.reports.pdf.study import Study, Topic
from fieldkit.reports.pdf.underlay import Underlay
from fieldkit.reports.pdf.wildlife import commonest_fish, fish_caught
from fieldkit.reports.template import Template
from fieldkit.survey.wording import counted, listed_with_and
from fieldkit.writers.blocks import TEXT_WIDTH, Block, Bullets, Columns, Heading, Masthead, Page
from fieldkit.writers.pdf import shortened, text_height
from fieldkit.writers.pdf_tables import day_in_words
from fieldkit.writers.text import aside

MOST_TOPICS = 3  # any further form has its sentences above its ranking

_LONGEST_SENTENCE = 420
_BESIDE_WIDTH = 178  # of a map that has the words beside it
_WORST_LISTED = {1: 6, 2: 5, 3: 4}  # by the number of forms
_LISTED_WITHOUT_A_MAP = 18
_WORTH_ANOTHER = 1.25  # times the area of a crowded map


def masthead(study: Study, template: Template, chosen_by: str) -> Masthead:
    dates = sorted(survey.date for survey in study.surveys if survey.date)
    span = " to ".join(dict.fromkeys(map(day_in_words, dates[:1] + dates[-1:])))
    scope = f"{counted(len(study.surveys), 'survey')} of {counted(len(study.sites), 'site')}"
    said = [f"{scope}, {span}." if span else f"{scope}."]
    said += [f"Selection: {shortened(chosen_by.replace(',', ', '), 200)}."] if chosen_by else []
    said.append(f"Issued {day_in_words(datetime.date.today().isoformat())}.")
    return Masthead(shortened(template.title, 200), shortened(template.subtitle, 300), " ".join(said), template.logo)


def sentences(study: Study, topic: Topic) -> list[str]:
    said = [f"{counted(len(topic.latest), 'site')} {'was' if len(topic.latest) == 1 else 'were'} surveyed."]
    if topic.summary:
        found = topic.summary.sentences()
        said = found if topic.has_scores else [*said, found[0]]
    if caught := fish_caught(study, topic.latest):
        sites = counted(sum(survey.id in study.fishings for survey in topic.latest), "site")
        lead = ", chiefly" if len(caught) > 3 else ":"
        said.append(f"The latest catches at {sites} held {caught.total():,} fish{lead} {commonest_fish(caught)}.")
    elif noted := [survey.answers["trout_recorded"] for survey in topic.latest if "trout_recorded" in survey.answers]:
        sites = counted(len(noted), "site")
        said.append(f"Brown trout were present at {noted.count('present'):,} of the {sites} that have a record.")
    return [shortened(sentence, _LONGEST_SENTENCE) for sentence in said]


class SiteMaps:
    """Each form's map with its legend. It notes how large those were that could not name every site."""

    def __init__(self, study: Study, underlay: Underlay) -> None:
        self._study, self._underlay = study, underlay
        self._crowded: dict[str, float] = {}  # the area of each, by form
        self._complete: set[str] = set()

    def would_show_more(self, topic: Topic, width: float, height: float) -> bool:
        """Whether a map of this size is worth adding to any that the form has already."""
        name = topic.form.name
        return name not in self._complete and width * height > _WORTH_ANOTHER * self._crowded.get(name, 0)

    def blocks(self, topic: Topic, width: float, height: float) -> list[Block]:
        points = list(self._study.points[topic.form.name].values())
        if not points:
            return []
        self._study.tick()
        said = []
        if len(points) > 1 and all(point.is_unsure for point in points):  # a ring round each would only blot the map
            points = [replace(point, is_unsure=False) for point in points]
            said.append("Every score is from a draft, or partly inferred.")
        drawn = map_of(points, width, height, self._underlay)
        if drawn.unnamed:
            said.append(f"Sites are named where there is room{', worst first' if topic.has_scores else ''}.")
            self._crowded[topic.form.name] = width * height
        else:
            self._complete.add(topic.form.name)
        if hidden := len(points) - len({(point.x, point.y) for point in points}):
            said.append(f"Sites at one position lie on each other, which hides {hidden:,}.")
        if unplaced := len(topic.latest) - len(points):
            said.append(f"{counted(unplaced, 'site')} with no position {'is' if unplaced == 1 else 'are'} not shown.")
        if self._underlay.credit:
            said.append(shortened(self._underlay.credit, 200))
        legend = legend_of("", {}, points)
        if topic.summary and topic.has_scores:
            legend = legend_of(topic.summary.ranking.rules.short_label, topic.summary.class_names, points)
        return [drawn.drawing, legend, *([aside(" ".join(said))] if said else [])]


def _most_listed(study: Study) -> int:
    """In a report of one form. Without a map there is room for more."""
    return _WORST_LISTED[1] if any(study.points.values()) else _LISTED_WITHOUT_A_MAP


def lists_every_site(study: Study) -> bool:
    """Whether page one leaves nothing for the ranking to add."""
    topic, *others = study.topics
    are_all_alike = len(topic.summary.scored if topic.summary else ()) in (0, len(topic.latest))
    return not others and are_all_alike and len(topic.latest) <= _most_listed(study)


def first_page(study: Study, template: Template, title: Masthead, maps: SiteMaps) -> Page:
    topics, height = study.topics[:MOST_TOPICS], text_height(template.look)
    blocks: list[Block] = [title]
    for topic in topics:
        unplaced = [] if study.points[topic.form.name] else [aside("There is no map, since no site has a position.")]
        if len(topics) == 1:
            listed, placed = _most_listed(study), len(study.points[topic.form.name])
            has_table = topic.has_scores or lists_every_site(study)
            room = height - (300 + 23 * min(listed, len(topic.latest)) if has_table else 220)
            blocks += [Heading("Findings", 2, topic.form.title), Bullets(sentences(study, topic)), *unplaced]
            blocks += maps.blocks(topic, TEXT_WIDTH, min(room, 180 + 40 * placed))
            blocks += _worst(study, topic, listed, is_wide=True)
            if not topic.has_scores and lists_every_site(study):
                blocks.append(visits_table(study, topic.latest))
            continue
        words: list[Block] = [
            Heading(topic.form.title, 2),
            Bullets(sentences(study, topic), 10 if len(topics) == 2 else 9),
        ]
        words += [*_worst(study, topic, _WORST_LISTED[len(topics)], is_wide=bool(unplaced)), *unplaced]
        beside = maps.blocks(topic, _BESIDE_WIDTH, (height - 110) / len(topics) - 56)
        blocks += [Columns([words, beside], _BESIDE_WIDTH)] if beside else words
    if others := [topic.form.title for topic in study.topics[MOST_TOPICS:]]:
        blocks.append(aside(f"Also in this report: {shortened(listed_with_and(others), 300)}."))
    return Page(blocks, contents=True)


def _worst(study: Study, topic: Topic, most: int, *, is_wide: bool) -> list[Block]:
    """A site in the best class is not called one of the worst, unless the list holds every site."""
    if not (topic.summary and (scored := topic.summary.scored)):
        return []
    sites = scored[:most] if len(scored) <= most else [site for site in scored[:most] if class_place(site.score) != 0]
    if not sites:
        return []
    table = ranking_table(study, topic.summary.ranking, sites, is_narrow=not is_wide)
    if len(study.topics) > 1:
        return [table]
    title = "The worst reaches" if len(sites) < len(scored) else "The reaches, worst first"
    return [Heading(title if len(scored) > 1 else "The reach", 2), table]
