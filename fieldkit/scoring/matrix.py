"""A class looked up from the classes of two other scores, such as the Polish status from HMS and HQA."""

from collections.abc import Mapping, Sequence

from fieldkit.scoring.method import Method
from fieldkit.scoring.result import Score
from fieldkit.survey.conditions import Answers
from fieldkit.survey.tomlfile import TomlTable


class Matrix(Method):
    grades_itself = True

    @staticmethod
    def built_on(table: TomlTable) -> Sequence[str]:
        return table.text("rows"), table.text("columns")

    def prepare(self, table: TomlTable) -> None:
        self.sources = self.built_on(table)
        self.names = table.each("names", TomlTable.text)
        self.cells = table.each(
            "cells", lambda cells, row: cells.each(row, lambda t, column: t.choice(column, self.names))
        )

    def depends_on(self, key: str, earlier: Mapping[str, Score]) -> bool:
        return any(key in earlier[name].inferred for name in self.sources)

    def score(self, answers: Answers, earlier: Mapping[str, Score]) -> Score:
        if not earlier.keys() >= set(self.sources):
            raise self.table.fault(f"{' and '.join(self.sources)} must be scores of this form, with a lower 'order'.")
        row, column = (earlier[name] for name in self.sources)
        if row.gaps or row.faults or column.gaps or column.faults:
            gaps = list(dict.fromkeys(row.gaps + column.gaps))
            return Score(self.rules, None, gaps=gaps, faults=list(dict.fromkeys(row.faults + column.faults)))
        status = self.cells.get(row.grade or "", {}).get(column.grade or "")
        if status is None:
            raise self.table.fault(f"'cells' has nothing in row {row.grade}, column {column.grade}.")
        sources = [f"{s.rules.label} {s.rules.show(s.value)} ({s.grade_text})" for s in (row, column)]
        return Score(self.rules, status, (), status, self.names[status], [f"From {' and '.join(sources)}."])
