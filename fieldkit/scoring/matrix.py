"""A class looked up from the classes of two other scores, such as the Polish status from HMS and HQA."""

from collections.abc import Mapping, Sequence

from fieldkit.scoring.method import Method
from fieldkit.scoring.own_rules import OwnRules
from fieldkit.scoring.result import Score
from fieldkit.survey.conditions import Answers
from fieldkit.survey.tomlfile import TomlTable


class Matrix(Method):
    grades_itself = True

    @staticmethod
    def built_on(table: TomlTable, own: OwnRules) -> Sequence[str]:
        return table.text("rows"), table.text("columns")

    def prepare(self, table: TomlTable) -> None:
        self.sources = self.built_on(table, self.own)
        self.names = table.each("names", TomlTable.text)
        self.scale = tuple(self.names)  # [names] lists them best first
        cells = table.table("cells")
        self.cells: dict[str, dict[str, str]] = {}  # by the row's class, then the column's
        for row_class in cells:
            row = cells.table(row_class)
            self.cells[row_class] = {column_class: row.choice(column_class, self.names) for column_class in row}

    def depends_on(self, key: str, earlier: Mapping[str, Score]) -> bool:
        return any(key in earlier[name].inferred for name in self.sources)

    def explain_estimate(self, score: Score, earlier: Mapping[str, Score]) -> None:
        score.notes = [self._working(earlier)]

    def _working(self, earlier: Mapping[str, Score]) -> str:
        return f"From {' and '.join(_with_class(earlier[name]) for name in self.sources)}."

    def score(self, answers: Answers, earlier: Mapping[str, Score]) -> Score:
        if any(name not in earlier for name in self.sources):
            raise self.table.fault(f"{' and '.join(self.sources)} must be scores of this form, with a lower 'order'.")
        row, column = (earlier[name] for name in self.sources)
        gaps = list(dict.fromkeys(row.gaps + column.gaps))
        faults = list(dict.fromkeys(row.faults + column.faults))
        faults += [f"{each.rules.label} has no one class." for each in (row, column) if each.class_range]
        if gaps or faults:
            return Score(self.rules, None, gaps=gaps, faults=faults, scale=self.scale)
        status = self.cells.get(row.grade or "", {}).get(column.grade or "")
        if status is None:
            raise self.table.fault(f"'cells' has nothing in row {row.grade}, column {column.grade}.")
        note = self._working(earlier)
        return Score(self.rules, status, grade=status, grade_name=self.names[status], notes=[note], scale=self.scale)


def _with_class(score: Score) -> str:
    interval = f"{score.interval_text}; " if score.interval_text else ""
    return f"{score.rules.label} {score.rules.show(score.value)} ({interval}{score.grade_text})"
