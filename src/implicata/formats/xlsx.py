"""Excel workbooks."""

import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, time
from itertools import islice
from pathlib import Path
from typing import IO, Any

from openpyxl import Workbook, load_workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.utils import get_column_letter

from implicata.errors import InputError
from implicata.formats.columns import HEADER_WITHIN, Columns, Row, table_relations
from implicata.formats.relation import Relation

LARGEST_UNPACKED = 500_000_000
_MOST_ROWS, _LONGEST_CELL = 1_048_576, 32_767
"""Excel's own limits."""
# XML cannot hold control characters, so Excel writes them as _x001B_.
_TO_ESCAPE = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_ESCAPED = re.compile("_x([0-9A-Fa-f]{4})_")
_WIDTHS = {"arg1": 50, "arg2": 50, "sense2": 26, "sense3": 36, "note": 24}


def read(stream: IO[bytes], columns: Columns, path: str) -> Iterator[Relation]:
    try:
        if sum(part.file_size for part in zipfile.ZipFile(stream).infolist()) > LARGEST_UNPACKED:
            raise InputError(f"unpacks to more than {LARGEST_UNPACKED // 10**6} MB. Save it as CSV.", path)
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which we do not read
            book = load_workbook(stream, read_only=True, data_only=True, keep_links=False)
        yield from table_relations(*_table(book, columns, path), columns, path)
    except InputError:
        raise
    except Exception as error:  # openpyxl has no error of its own: a damaged part can raise anything
        raise InputError("is damaged, or is not an .xlsx workbook. Save it as .xlsx or CSV.", path) from error


def _table(book: Workbook, columns: Columns, path: str) -> tuple[Row, Iterator[Row]]:
    sheets = [sheet for sheet in book.worksheets if (columns.sheet or sheet.title).lower() == sheet.title.lower()]
    if not sheets:
        raise InputError(f"has no sheet {columns.sheet!r}. Its sheets are {', '.join(book.sheetnames)}.", path)
    tables, tried = {}, []
    for sheet in sheets:
        top = [row for row in islice(_rows(sheet, 0), HEADER_WITHIN) if any(row[1])]
        if header := next((row for row in top if columns.is_header(row[1])), None):
            tables[sheet.title] = header, islice(_rows(sheet, len(header[1])), header[0], None)
        tried += top
    if len(tables) > 1:
        raise InputError(f"has pairs on the sheets {', '.join(tables)}. Choose one with --sheet NAME.", path)
    if not tables:
        raise columns.no_header(tried, path)
    return tables.popitem()[1]


def _rows(sheet: Any, width: int) -> Iterator[Row]:
    sheet.reset_dimensions()  # some programs state them wrongly
    for number, values in enumerate(islice(sheet.iter_rows(values_only=True), _MOST_ROWS), 1):
        cells = list(values)
        while cells and cells[-1] is None:  # cells that have only a style
            cells.pop()
        yield number, [*map(_text, cells), *[""] * (width - len(cells))]


def _text(value: object) -> str:
    if isinstance(value, str):
        return _ESCAPED.sub(lambda match: chr(int(match[1], 16)), value)
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    if isinstance(value, float):
        return f"{value:.15g}"
    return "" if value is None else str(value)


def write(rows: Iterable[Sequence[Any]], path: Path) -> None:
    book = Workbook(write_only=True)
    sheet = book.create_sheet("results")
    sheet.freeze_panes = "A2"
    try:
        for number, row in enumerate(rows, 1):
            if number > _MOST_ROWS or any(len(value) > _LONGEST_CELL for value in row if isinstance(value, str)):
                raise InputError(
                    f"Result {number - 1} does not fit in a workbook, which holds {_MOST_ROWS:,} rows and "
                    f"{_LONGEST_CELL:,} characters a cell. Write CSV or JSON Lines instead."
                )
            for column, name in enumerate(row if number == 1 else (), 1):
                sheet.column_dimensions[get_column_letter(column)].width = _WIDTHS.get(name, 14)
            sheet.append([_cell(sheet, value) for value in row])
    finally:
        book.save(path)  # which alone removes openpyxl's temporary file


def _cell(sheet: Any, value: Any) -> Any:
    if isinstance(value, int) and abs(value) >= 10**15:  # more digits than Excel keeps
        value = str(value)
    if not isinstance(value, str):
        return value
    cell = WriteOnlyCell(sheet, _TO_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", value))
    cell.data_type = "s"
    if value.startswith(("=", "+", "-", "@")):
        cell.quotePrefix = True  # so it stays text when someone edits it
    return cell
