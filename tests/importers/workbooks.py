# ruff: noqa: E501
"""One table, saved in each kind of workbook. A cell is text, a number, or a number with its format."""

import io
import struct
import zipfile
from pathlib import Path
from xml.sax.saxutils import escape

import xlsxwriter


def _parts(cell):
    return cell if isinstance(cell, tuple) else (cell, "")


def _zipped(name, parts):
    with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED) as archive:
        for part, content in parts.items():
            archive.writestr(part, content)
    return name


def xlsx(rows, merged=(), name="in.xlsx", **other_sheets):
    """`merged` are ranges as first row, first column, last row and last column."""
    with xlsxwriter.Workbook(name) as book:
        for title, cells in {"Visits": rows, **other_sheets}.items():
            sheet = book.add_worksheet(title)
            for cell_range in merged if title == "Visits" else ():
                sheet.merge_range(*cell_range, "")
            for r, row in enumerate(cells):
                for c, (value, shown_as) in enumerate(map(_parts, row)):
                    sheet.write(r, c, value, book.add_format({"num_format": shown_as}) if shown_as else None)
    return name


def strict(rows, merged=()):
    with zipfile.ZipFile(io.BytesIO(Path(xlsx(rows, merged)).read_bytes())) as archive:
        parts = {part: archive.read(part) for part in archive.namelist()}
    for old, new in [
        (b"schemas.openxmlformats.org/spreadsheetml/2006/main", b"purl.oclc.org/ooxml/spreadsheetml/main"),
        (b"schemas.openxmlformats.org/officeDocument/2006/relationships", b"purl.oclc.org/ooxml/officeDocument/relationships"),
    ]:  # fmt: skip
        parts = {part: content.replace(old, new) for part, content in parts.items()}
    return _zipped("in.xlsx", parts)


def ods(rows, merged=(), rows_repeated=1):
    spans = {(r, c): f' table:number-rows-spanned="{to_r - r + 1}" table:number-columns-spanned="{to_c - c + 1}"' for r, c, to_r, to_c in merged}  # fmt: skip

    def cell(r, c, value, shown_as):
        if value == "":
            return "<table:table-cell/>"
        kind = "string" if isinstance(value, str) else "percentage" if "%" in shown_as else "float"
        number = "" if kind == "string" else f' office:value="{value}"'
        shown = escape(str(value).zfill(len(shown_as)))
        return f'<table:table-cell office:value-type="{kind}"{number}{spans.get((r, c), "")}><text:p>{shown}</text:p></table:table-cell>'

    body = "".join(
        f'<table:table-row table:number-rows-repeated="{rows_repeated}">'
        + "".join(cell(r, c, *_parts(each)) for c, each in enumerate(row))
        + "</table:table-row>"
        for r, row in enumerate(rows)
    )
    spaces = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text"))
    table = f'<office:spreadsheet><table:table table:name="Visits">{body}</table:table></office:spreadsheet>'
    return _zipped(
        "in.ods",
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": f"<office:document-content {spaces}><office:body>{table}</office:body></office:document-content>",
        },
    )


def xls(rows, merged=()):
    import xlwt

    book = xlwt.Workbook()
    sheet = book.add_sheet("Visits", cell_overwrite_ok=True)
    for r, c, to_r, to_c in merged:
        sheet.merge(r, to_r, c, to_c)
    for r, row in enumerate(rows):
        for c, (value, shown_as) in enumerate(map(_parts, row)):
            if value != "":
                sheet.write(r, c, value, xlwt.easyxf(num_format_str=shown_as or "General"))
    book.save("in.xls")
    return "in.xls"


def xlsb(rows, merged=()):
    """The few records of [MS-XLSB] that a sheet of values needs."""

    def record(kind, content=b""):
        kind_bytes = bytes([kind]) if kind < 128 else bytes([kind & 127 | 128, kind >> 7])
        return kind_bytes + bytes([len(content)]) + content

    def wide(text):
        return struct.pack("<I", len(text)) + text.encode("utf-16-le")

    formats = list(dict.fromkeys(["", *(_parts(cell)[1] for row in rows for cell in row)]))
    styles = record(615, struct.pack("<I", len(formats) - 1))
    styles += b"".join(record(44, struct.pack("<H", 163 + n) + wide(code)) for n, code in enumerate(formats) if n)
    styles += record(616) + record(617, struct.pack("<I", len(formats)))
    styles += b"".join(record(47, struct.pack("<HH12x", 0, n and 163 + n)) for n in range(len(formats))) + record(618)
    sheet = record(129) + record(148, struct.pack("<4I", 0, len(rows) - 1, 0, len(rows[0]) - 1)) + record(145)
    for r, row in enumerate(rows):
        sheet += record(0, struct.pack("<I13x", r))
        for c, (value, shown_as) in enumerate(map(_parts, row)):
            start = struct.pack("<II", c, formats.index(shown_as))
            if value != "":
                sheet += record(6, start + wide(value)) if isinstance(value, str) else record(5, start + struct.pack("<d", value))  # fmt: skip
    sheet += record(146) + record(177, struct.pack("<I", len(merged)))
    sheet += b"".join(record(176, struct.pack("<4I", r, to_r, c, to_c)) for r, c, to_r, to_c in merged)
    book = record(131) + record(143) + record(156, struct.pack("<II", 0, 1) + wide("rId1") + wide("Visits"))
    links = '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{}</Relationships>'
    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    return _zipped(
        "in.xlsb",
        {
            "_rels/.rels": links.format(f'<Relationship Id="rId1" Type="{kind}/officeDocument" Target="xl/workbook.bin"/>'),
            "xl/workbook.bin": book + record(144) + record(132),
            "xl/_rels/workbook.bin.rels": links.format(f'<Relationship Id="rId1" Type="{kind}/worksheet" Target="worksheets/sheet1.bin"/>'),
            "xl/styles.bin": styles,
            "xl/worksheets/sheet1.bin": sheet + record(178) + record(130),
        },
    )  # fmt: skip
