"""A Word document with fields such as {{ insurer }}, read once and filled many times."""

import copy
import io
import re
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from docx.opc.oxml import serialize_part_xml
from docx.oxml import parse_xml
from docx.oxml.ns import qn

from solvigil import UserError
from solvigil.config.toml import refuse_unknown

FIELDS = ("insurer", "addressee", "period", "date", "reply_by", "market", "currency", "marking")
REQUEST_FIELDS = ("number", "subject", "request")  # their table row, or else their paragraphs, repeat for each request

_FIELD = re.compile(r"\{\{\s*(.*?)\s*\}\}")
_TEXT_PARTS = re.compile(r"word/(document|header\d*|footer\d*|footnotes|endnotes)\.xml")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_BODY = "word/document.xml"
_TEXT, _PARAGRAPH, _ROW = qn("w:t"), qn("w:p"), qn("w:tr")


class Template:
    def __init__(self, content: bytes, place: Path) -> None:
        self._parts: dict[str, Any] = {}
        unchanging = io.BytesIO()
        try:
            with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(unchanging, "w") as target:
                for name in source.namelist():
                    if _TEXT_PARTS.fullmatch(name):
                        self._parts[name] = parse_xml(source.read(name))
                    else:
                        _add(target, name, source.read(name))
            body = self._parts[_BODY]
        except (zipfile.BadZipFile, SyntaxError, KeyError):
            raise UserError(f"{place} is not a Word document. Save it as .docx, or delete it for a new one.") from None
        self._unchanging = unchanging.getvalue()  # compressed once, however many letters there are

        for part in self._parts.values():
            for paragraph in part.iter(_PARAGRAPH):
                _join_fields(paragraph)
            refuse_unknown(_fields(part), FIELDS + REQUEST_FIELDS if part is body else FIELDS, str(place))
        if "request" not in _fields(body):
            raise UserError(f"{place} has no {{{{ request }}}} field, so its letters would ask nothing. Add one.")
        self._repeated = [body.getroottree().getelementpath(each) for each in _repeated(body, place)]

    def fill(self, values: Mapping[str, str], requests: Sequence[Mapping[str, str]]) -> bytes:
        content = io.BytesIO(self._unchanging)
        with zipfile.ZipFile(content, "a") as letter:
            for name, original in self._parts.items():
                part = copy.deepcopy(original)
                repeated = [part.find(path) for path in self._repeated] if name == _BODY else []
                blanks = copy.deepcopy(repeated)
                # Each text is filled once only, so braces in a name or a request stay as they are.
                _fill(part, dict.fromkeys(REQUEST_FIELDS, "") | dict(values))
                for request in requests:
                    for element in copy.deepcopy(blanks):
                        _fill(element, {**values, **request})
                        repeated[0].addprevious(element)
                for element in repeated:
                    element.getparent().remove(element)
                _add(letter, name, serialize_part_xml(part))
        return content.getvalue()


def _add(archive: zipfile.ZipFile, name: str, content: bytes) -> None:
    archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)


def _fields(element: Any) -> list[str]:
    return [name for text in element.iter(_TEXT) for name in _FIELD.findall(text.text or "")]


def _join_fields(paragraph: Any) -> None:
    """Word cuts text into runs wherever it was edited or spell-checked. Move each field into its first run."""
    texts = [text for text in paragraph.iter(_TEXT) if next(text.iterancestors(_PARAGRAPH)) is paragraph]
    owners = [text for text in texts for _ in text.text or ""]
    whole = "".join(text.text or "" for text in texts)
    for field in _FIELD.finditer(whole):
        owners[field.start() : field.end()] = [owners[field.start()]] * len(field[0])
    for text in texts:
        text.text = "".join(letter for letter, owner in zip(whole, owners, strict=True) if owner is text)
        text.set(qn("xml:space"), "preserve")


def _repeated(body: Any, place: Path) -> list[Any]:
    """The rows or paragraphs from the first with a request's field to the last."""
    paragraphs = [
        next(text.iterancestors(_PARAGRAPH)) for text in body.iter(_TEXT) if set(_fields(text)) & set(REQUEST_FIELDS)
    ]
    holders = [next(paragraph.iterancestors(_ROW), paragraph) for paragraph in paragraphs]
    parent = holders[0].getparent()
    if any(holder.getparent() is not parent for holder in holders):
        raise UserError(f"{place}: put {', '.join(REQUEST_FIELDS)} in one table, or all of them outside any table.")
    return parent[parent.index(holders[0]) : parent.index(holders[-1]) + 1]


def _fill(element: Any, values: Mapping[str, str]) -> None:
    for text in element.iter(_TEXT):
        if "{{" in (text.text or ""):
            text.text = _NOT_XML.sub(" ", _FIELD.sub(lambda field: values[field[1]], text.text))
