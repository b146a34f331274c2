"""What a site's page says of one form: its scores, pressures, best measures and history."""

from collections.abc import Iterator, Sequence

from fieldkit.findings.scores import merit, methods_of
from fieldkit.findings.tables import basis_of
from fieldkit.findings.what_if import Options, WhatIf, rank_measures
from fieldkit.findings.wording import interval_text
from fieldkit.reports.pdf import wording
from fieldkit.reports.pdf.study import Study, Topic
from fieldkit.scoring import Score
from fieldkit.scoring.wording import parts_to_list
from fieldkit.survey.survey import Survey
from fieldkit.survey.wording import counted, listed_with_and
from fieldkit.writers.blocks import Bar, Bars, Block, Heading, Prose, Tile, Tiles
from fieldkit.writers.drawing import class_symbol
from fieldkit.writers.pdf import shortened
from fieldkit.writers.results import Basis, Column, ResultTable
from fieldkit.writers.text import aside

_MOST_TILES = 3
_LONGEST_REMARK = 400
_IN_WORDS = {Basis.INFERRED: "partly inferred", Basis.RECORDED: "as recorded in the source"}


def _leading(topic: Topic, scores: dict[str, Score]) -> list[str]:
    """The score that the sites are ranked by, and the other leading ones that this survey has."""
    known = [name for name in topic.leading[1:] if name in scores and scores[name].value is not None]
    return [name for name in topic.leading[:1] + known if name in scores][:_MOST_TILES]


def score_blocks(study: Study, topic: Topic, survey: Survey, *, with_parts: bool) -> Iterator[Block]:
    surveyor = survey.answers.get("surveyor")
    yield Heading(topic.form.title, 2, wording.day_of(survey) + (f", by {shortened(surveyor, 40)}" if surveyor else ""))
    scores = study.scores(survey)
    leading = [scores[name] for name in _leading(topic, scores)]
    if leading:
        yield Tiles([_tile(score, survey) for score in leading])
    others = [score for score in scores.values() if score.value is not None and score not in leading]
    if others:
        names = Column("score", [wording.title_of(score.rules) for score in others], heading="Other scores")
        grades = Column("class", list(map(wording.class_text, others)))
        yield ResultTable("", [names, wording.value_column("value", "Value", others), grades]).without_empty_columns()
    remarks = [remark for score in (*leading, *others) if score.value is not None for remark in score.caveats]
    for score in leading if with_parts else ():
        if score.value is not None and (parts := [part for part in parts_to_list(score) if part.value is not None]):
            listed = ", ".join(f"{part.title.lower()} {score.rules.show(part.value)}" for part in parts)
            yield aside(shortened(f"{score.rules.short} by part: {listed}.", _LONGEST_REMARK))
    if remarks:
        yield aside(shortened(" ".join(dict.fromkeys(remarks)), _LONGEST_REMARK))


def _tile(score: Score, survey: Survey) -> Tile:
    basis, rules = basis_of(score), score.rules
    if basis is Basis.WITHHELD:
        remark, symbol = shortened(wording.why_withheld(score), _LONGEST_REMARK), None
    else:
        interval = interval_text(score)
        said = [*rules.mark_words, _IN_WORDS.get(basis), interval and f"90% interval {interval}"]
        said += ["draft"] if survey.status == "draft" else []
        remark, symbol = wording.capitalised("; ".join(filter(None, said))), class_symbol(score.grade, score.scale)
    title = wording.capitalised(rules.title)
    return Tile(rules.short, title, wording.value_text(score), basis, wording.class_text(score), symbol, remark)


def pressure_blocks(topic: Topic, survey: Survey, most: int) -> Iterator[Block]:
    ranked = topic.ranked.get(survey.id)
    if not (topic.summary and ranked and ranked.pressures):
        return
    ranking, found = topic.summary.ranking, ranked.pressures
    rules, basis = ranking.pressure_rules, basis_of(ranked.score)
    rows = [(shortened(name, 60), points) for name, points in found]
    if len(rows) > most:
        rest = rows[most - 1 :]
        rows = [*rows[: most - 1], (f"{len(rest)} others together", sum(points for _, points in rest))]
    longest = 1 if rules.is_suitability else max(abs(points) for _, points in rows)
    yield Heading("Pressures", 3, rules.short_label)
    yield Bars([Bar(name, min(max(points / longest, 0), 1), rules.show(points), basis) for name, points in rows])
    yield aside(f"{wording.capitalised(wording.meaning_of_pressures(ranking))}.")


def measure_blocks(study: Study, topic: Topic, survey: Survey, most: int) -> Iterator[Block]:
    """Measures change observations, so there are none for a score that was only recorded."""
    ranked = topic.ranked.get(survey.id)
    if not ranked or ranked.score.value is None or ranked.score.recorded:
        return
    options = rank_measures(survey, study.rulebook, by=topic.leading[0], headline=study.settings.headline)
    names, methods = _leading(topic, options.before), methods_of(survey.form, study.rulebook)

    def helps(result: WhatIf, name: str) -> bool:
        before, after = result.before[name], result.after[name]
        return after.value is not None and merit(after, methods[name]) > merit(before, methods[name])

    best = [result for result in options.ranked if any(helps(result, name) for name in names)][:most]
    if not best and options.next_class is None:
        return
    yield Heading("Best measures", 3, "and the score that each alone would give" if best else "")
    if best:
        columns = [Column("measure", [_title(result.measures[0].title, result) for result in best])]
        for name in [name for name in names if any(helps(result, name) for result in best)]:
            after = [result.after[name] for result in best]
            values, bases = list(map(wording.value_text, after)), list(map(basis_of, after))
            classes = wording.class_column(name, "", after)
            heading = after[0].rules.short_label
            columns.append(Column(name, values, "text", heading, basis=bases, classes=classes.classes, grades=classes.grades))
        yield ResultTable("Measures", columns)
    if options.next_class:
        yield Prose(_way_to_next_class(options, topic), 9)


def _title(title: str, result: WhatIf) -> str:
    return shortened(title, 100) + (" (the team's own)" if result.measures[0].own_file else "")


def _way_to_next_class(options: Options, topic: Topic) -> str:
    assert topic.summary and options.next_class
    goal = topic.summary.class_names.get(options.next_class, options.next_class)
    if options.fewest is None:
        return f"The measures tried would not make it {goal}, even together."
    titles = [shortened(measure.title[:1].lower() + measure.title[1:], 100) for measure in options.fewest.measures]
    after = options.fewest.after[options.by]
    figure = f"{after.rules.short_label} {'about ' if after.inferred else ''}{wording.value_text(after)}"
    steps = "; ".join(titles) if any("," in title or " and " in title for title in titles) else listed_with_and(titles)
    return f"To become {goal}: {steps}. That gives {figure}."


def history_blocks(study: Study, topic: Topic, visits: Sequence[Survey], most: int) -> Iterator[Block]:
    if len(visits) < 2:
        return
    shown = list(reversed(visits))[:most]
    columns = [Column("date", list(map(wording.day_of, shown)), heading="Visit")]
    scores = [study.scores(survey) for survey in shown]
    for name in [name for name in topic.leading[:_MOST_TILES] if all(name in each for each in scores)]:
        found = [each[name] for each in scores]
        if known := [score for score in found if score.value is not None]:
            columns.append(wording.value_column(name, known[0].rules.short_label, found))
            columns += [wording.class_column("class", "Class", found)] if name == topic.leading[0] else []
    if topic.summary:
        changes, rules = [topic.changes.get(survey.id) for survey in shown], topic.summary.ranking.pressure_rules
        heading = f"Change in {topic.summary.ranking.rules.short}"
        columns.append(Column("change", [each and wording.change_in_words(each) for each in changes], heading=heading))
        columns.append(Column("why", [each and wording.reasons_for(each, rules) for each in changes]))
    fishings = [study.fishings.get(survey.id) for survey in shown]
    caught = [each and sum(population.abundance.caught for population in each.populations) for each in fishings]
    columns.append(Column("caught", caught, "number", "Fish caught", shown_as=",.0f"))
    said = topic.form.title
    if len(visits) > most:
        said += f"; the latest {most} of {counted(len(visits), 'visit')}, which began {wording.day_of(visits[0])}"
    yield Heading("History", 3, said)
    yield ResultTable("History", columns).without_empty_columns()
