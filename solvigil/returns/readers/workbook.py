"""The sheets of an Excel or OpenDocument workbook, with its error cells and merged cells."""

import io
import re
import zipfile
from collections.abc import Iterator
from functools import partial
from pathlib import PurePosixPath
from xml.etree import ElementTree

from python_calamine import CalamineWorkbook, CellError, PasswordError, SheetTypeEnum, SheetVisibleEnum

from solvigil import UserError
from solvigil.returns.readers import limits
from solvigil.returns.readers.amounts import UNSAVED_FORMULA
from solvigil.returns.readers.sheet import Cells, Sheet, column_index

# A formula whose result is empty text has the type "str", and is a true blank.
_UNSAVED = re.compile(
    rb'<c r="([A-Z]+)(\d+)"(?![^>]*t="str")[^>/]*>\s*<f(?:[^>]*/>|[^>]*>[^<]*</f>)\s*(?:<v\s*/>|<v></v>)?\s*</c>'
)


def read_workbook(file: str, content: bytes) -> list[Sheet]:
    locked = UserError(f"{file} is encrypted. Save a copy without the password.")
    is_zip = content.startswith(b"PK")
    if not is_zip and "EncryptedPackage".encode("utf-16-le") in content:
        raise locked
    try:
        archive = zipfile.ZipFile(io.BytesIO(content)) if is_zip else None
        parts = _sheet_parts(file, archive) if archive else {}
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    except PasswordError:
        raise locked from None
    except (UserError, KeyboardInterrupt):
        raise
    except BaseException:  # a damaged file makes the Rust reader panic, which is no Exception
        raise _damaged(file) from None

    def read(name: str) -> Cells:
        try:
            xml = archive.read(parts[name]) if archive and name in parts else b""
            _check_extent(file, xml)
            is_ods = is_zip and not parts
            sheet = book.get_sheet_by_name(name, load_merged_cells=not is_ods)
            last_row, last_column = sheet.end or (0, 0)
            limits.check_cells(file, (last_row + 1) * (last_column + 1))
            rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        except (UserError, KeyboardInterrupt):
            raise
        except BaseException:
            raise _damaged(file) from None
        cells = Cells(
            [[_error_text(cell) if isinstance(cell, CellError) else cell for cell in row] for row in rows],
            merges=[] if is_ods else sheet.merged_cell_ranges,
        )
        for row, column in _cells_matching(_UNSAVED, xml):
            cells.put(row, column, UNSAVED_FORMULA)
        return cells

    return [
        Sheet(file, sheet.name, partial(read, sheet.name), hidden=sheet.visible != SheetVisibleEnum.Visible)
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet
    ]


def _damaged(file: str) -> UserError:
    return UserError(f"{file} is cut short, damaged or not a workbook. Save or download it again.")


def _error_text(error: CellError) -> str:
    return error.value if error.value.startswith("#") else "#VALUE!"


def _sheet_parts(file: str, archive: zipfile.ZipFile) -> dict[str, str]:
    """The member that holds each sheet of an .xlsx file."""
    if sum(member.file_size for member in archive.infolist()) > limits.MAX_UNPACKED_BYTES:
        raise UserError(f"{file} unpacks to over the limit of {limits.MAX_UNPACKED_BYTES >> 30} GB. Split it.")
    if "xl/workbook.xml" not in archive.namelist():
        return {}
    relations = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {each.attrib["Id"]: str(PurePosixPath("/xl", each.attrib["Target"])).lstrip("/") for each in relations}
    return {
        sheet.attrib["name"]: targets[value]
        for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        for attribute, value in sheet.attrib.items()
        if attribute.endswith("}id") and value in targets
    }


def _check_extent(file: str, xml: bytes) -> None:
    """Before the reader makes room for it. Mere formatting can stretch the stated range, so filled cells decide."""
    if _area(re.compile(rb'<dimension ref="\w+:([A-Z]+)(\d+)'), xml[:2048]) > limits.MAX_CELLS:
        limits.check_cells(file, _area(re.compile(rb'<c r="([A-Z]+)(\d+)"[^>/]*>'), xml))


def _cells_matching(pattern: re.Pattern[bytes], xml: bytes) -> Iterator[tuple[int, int]]:
    for match in pattern.finditer(xml):
        yield int(match[2]) - 1, column_index(match[1].decode())


def _area(pattern: re.Pattern[bytes], xml: bytes) -> int:
    height = width = 0
    for row, column in _cells_matching(pattern, xml):
        height, width = max(height, row + 1), max(width, column + 1)
    return height * width
