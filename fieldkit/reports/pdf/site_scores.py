"""What a site's page says of one form: its scores, pressures, best measures and history."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from fieldkit.findings.scores import methods_of
from fieldkit.findings.what_if import Options, WhatIf, rank_measures
from fieldkit.findings.wording import (
    in_class,
    interval_text,
    measure_in_words,
    score_in_words,
    withheld_in_words,
)
from fieldkit.reports.pdf import wording
from fieldkit.reports.pdf.study import Study, Topic
from fieldkit.reports.pdf.wildlife import catch_columns
from fieldkit.scoring import Score
from fieldkit.scoring.wording import basis_of, parts_to_list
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


def score_blocks(study: Study, topic: Topic, survey: Survey, *, is_narrow: bool) -> Iterator[Block]:
    """Where the form has only a column of the page, one score is set large, and none has its parts."""
    surveyor = survey.answers.get("surveyor")
    visit = wording.day_of(survey) + (f", by {shortened(surveyor, 40)}" if surveyor else "")
    if is_narrow:
        yield from (Heading(topic.form.title, 3), aside(visit))
    else:
        yield Heading(topic.form.title, 2, visit)
    scores = study.scores(survey)
    large = _leading(topic, scores)[: 1 if is_narrow else None]
    if large:
        yield Tiles([_tile(scores[name], survey) for name in large])
    known = {name: score for name, score in scores.items() if score.value is not None}
    for score in [] if is_narrow else [known[name] for name in large if name in known]:
        if parts := [part for part in parts_to_list(score) if part.value is not None]:
            listed = ", ".join(f"{part.title.lower()} {score.rules.show(part.value)}" for part in parts)
            yield aside(shortened(f"{score.rules.short} by part: {listed}.", _LONGEST_REMARK))
    if others := [score for name, score in known.items() if name not in large]:
        listed = ", ".join(f"{score.rules.short_label} {score_in_words(score)}" for score in others)
        yield aside(f"Other scores: {listed}.")
    if withheld := [name for name in topic.leading if name in scores and name not in (*known, *large)]:
        listed = listed_with_and([scores[name].rules.short_label for name in withheld])
        yield aside(f"Withheld, as answers are missing or disputed: {listed}.")
    if caveats := dict.fromkeys(remark for score in known.values() for remark in score.caveats):
        yield aside(shortened(" ".join(caveats), _LONGEST_REMARK))


def _tile(score: Score, survey: Survey) -> Tile:
    basis, rules = basis_of(score), score.rules
    if basis is Basis.WITHHELD:
        remark, symbol = shortened(withheld_in_words(score), _LONGEST_REMARK), None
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
    yield aside(f"{wording.capitalised(ranking.pressures_are)}.")


def measure_blocks(study: Study, topic: Topic, survey: Survey, most: int) -> Iterator[Block]:
    """Measures change observations, so there are none for a score that was only recorded."""
    ranked = topic.ranked.get(survey.id)
    if not ranked or ranked.score.value is None or ranked.score.recorded:
        return
    options = rank_measures(survey, study.rulebook, by=topic.leading[0], headline=study.settings.headline)
    names = _leading(topic, options.before)
    best = options.improving(names, study.rulebook)[:most]
    methods = methods_of(survey.form, study.rulebook)
    if not (best or (options.ranked and options.next_class)):
        return
    yield Heading("Best measures", 3, "each alone" if best else "")
    if best:
        columns = [Column("measure", [_title(result) for result in best])]
        for name in [name for name in names if any(result.gain(methods[name]) > 0 for result in best)]:
            columns.append(_after_column(name, best))
        yield ResultTable("Measures", columns)
    if options.next_class:
        yield Prose(_way_to_next_class(options, topic), 9)


def _after_column(name: str, results: Sequence[WhatIf]) -> Column:
    column = wording.score_column(name, [result.after[name] for result in results], with_intervals=False)
    return replace(column, heading=f"{column.heading} would be")


def _title(result: WhatIf) -> str:
    return shortened(result.measures[0].title, 100) + (" (the team's own)" if result.measures[0].own_file else "")


def _way_to_next_class(options: Options, topic: Topic) -> str:
    assert topic.summary and options.next_class
    goal = topic.summary.class_names.get(options.next_class, options.next_class)
    is_numbered = in_class(goal) != goal
    if options.fewest is None:
        return f"The measures tried would not {'reach' if is_numbered else 'make it'} {goal}, even together."
    titles = [shortened(measure_in_words(measure), 100) for measure in options.fewest.measures]
    after = options.fewest.after[options.by]
    figure = f"{after.rules.short_label} {'about ' if after.inferred else ''}{wording.value_text(after)}"
    steps = "; ".join(titles) if any("," in title or " and " in title for title in titles) else listed_with_and(titles)
    return f"To {'reach' if is_numbered else 'become'} {goal}: {steps}. That gives {figure}."


def history_blocks(
    study: Study, topic: Topic, visits: Sequence[Survey], most: int, *, is_narrow: bool
) -> Iterator[Block]:
    """Latest first. A narrow table has only the first score."""
    if len(visits) < 2:
        return
    shown = list(reversed(visits))[:most]
    columns = [Column("date", list(map(wording.day_of, shown)), heading="Visit")]
    scores = [study.scores(survey) for survey in shown]
    for name in topic.leading[: 1 if is_narrow else _MOST_TILES]:
        if all(name in each for each in scores) and any(each[name].value is not None for each in scores):
            columns.append(wording.score_column(name, [each[name] for each in scores]))
    if topic.summary and len(columns) > 1:
        changes, ranking = [topic.changes.get(survey.id) for survey in shown], topic.summary.ranking
        heading = "Change" if len(columns) == 2 else f"Change in {ranking.rules.short}"
        verdicts = [wording.change_in_words(each) if each else None for each in changes]
        columns += [
            Column("change", verdicts, heading=heading),
            wording.reasons_column(changes, ranking.pressure_rules),
        ]
    columns += catch_columns(study, shown)
    table = ResultTable("History", columns).without_empty_columns()
    earlier = f"the latest {most} of {counted(len(visits), 'visit')} since {wording.day_of(visits[0])}"
    yield Heading("History", 3, earlier if len(visits) > most else "")
    yield table.without("why", "species", *(["caught"] if "change" in table.names else [])) if is_narrow else table
