"""Small tables of counts, written on one line with | between rows."""

from pathlib import Path

import openpyxl


def file(text, name="counts.csv"):
    Path(name).write_text(text.replace("|", "\n"), encoding="utf-8")
    return name


def workbook(merged=(), **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, text in sheets.items():
        sheet = book.create_sheet(title)
        for row in text.split("|"):
            sheet.append([int(cell) if cell.isdigit() else cell or None for cell in row.split(",")])
    for cells in merged:
        book.worksheets[0].merge_cells(cells)
    book.save("counts.xlsx")
    return "counts.xlsx"
