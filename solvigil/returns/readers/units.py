"""What a title, a footer or a heading says about the unit and the currency of the amounts."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile

from solvigil.config.words import WORDS
from solvigil.returns.items import name_key

_UNITS, _CURRENCIES = WORDS["units"], WORDS["currencies"]


def _keys(words: list[str]) -> set[str]:
    return set(map(name_key, words))


def _scales(table: dict[str, list[str]]) -> dict[str, float]:
    return {name_key(word): float(scale) for scale, words in table.items() for word in words}


_SCALES = _scales(_UNITS["scales"]) | {"000": 1e3, "000000": 1e6, "000000000": 1e9}
_SHORT_SCALES = _scales(_UNITS["short_scales"])
_CODES = {code.lower(): code for code in _CURRENCIES["codes"].split()}
_CURRENCY = _CODES | dict.fromkeys(_keys(_CURRENCIES["names"]), "")
_CURRENCY |= {name_key(word): code for code, words in _CURRENCIES["spellings"].items() for word in words}
_LEADS, _PREPOSITIONS = _keys(_UNITS["leads"]), _keys(_UNITS["prepositions"])
_COUNTS, _UNCLEAR = _keys(_UNITS["counts"]), _keys(_UNITS["unclear"])
_KNOWN = {*_SCALES, *_SHORT_SCALES, *_CURRENCY, *_LEADS, *_PREPOSITIONS, *_keys(_UNITS["fillers"])}

# '000, 000s, 1,000 and 1.000.000 all become a run of zeros.
_ZEROS = re.compile(r"(?<![\d.,])(?:1[.,' ]?)?(000(?:[.,' ]?000)*)(?:'?s)?(?![\d]|[.,]\d)")
_TOKEN = re.compile(r"(?:\br|\bus)\$|[$€£¥₹₩₦₽]|[^\W\d_]+|\d+(?:[.,]\d+)*")
_BREAK = re.compile(r"[;()\[\]]|,\s|\s[-–—]\s")
_PREFIXED = re.compile(rf"\b([tkm])(?=(?:{'|'.join(_CODES)})\b|€)")  # TEUR, kEUR and MEUR


@dataclass(frozen=True)
class Statement:
    text: str
    scale: float | None = None  # 1 where the text names a currency as the unit
    currency: str = ""
    is_unclear: bool = False  # it seems to speak of the unit, and is not understood
    is_only_unit: bool = False  # it says nothing else


def currency_code(sign: str) -> str:
    return _CURRENCY.get(name_key(sign).rstrip("."), "")


@lru_cache(maxsize=4096)
def read_statement(text: str, is_title: bool = True) -> Statement:
    """A unit is understood where it has a phrase to itself, or stands in a title. Anywhere else it is unclear."""
    key = _PREFIXED.sub(lambda match: "m " if match[1] == "m" else "k ", name_key(text))
    key = _ZEROS.sub(lambda match: f" {'0' * match[1].count('0')} ", key)
    phrases = [words for phrase in _BREAK.split(key) if (words := _TOKEN.findall(phrase))]
    scales: set[float] = set()
    currencies: set[str] = set()
    is_unclear = False
    for words in phrases:
        start, stop = _unit_within(words) if is_title else (0, 0)
        if not stop:
            start, stop = _start_of_unit(words, is_title), len(words)
        said, unit = words[:start] + words[stop:], words[start:stop]
        is_unclear |= _mentions_unit(words) if said and not unit else _mentions_scale(said)
        stated = [_SCALES.get(word) or _SHORT_SCALES[word] for word in unit if word in _SCALES or word in _SHORT_SCALES]
        if len(unit) > 1 or not set(unit) & {"m", "b", "k", "th"} or _CURRENCY.keys() & set(key.split()):
            scales.update(stated)  # a lone letter is as likely the mark of a note
        is_unclear |= len(stated) > 1
        currencies.update(_CURRENCY[word] for word in unit if word in _CURRENCY)
    every_word = {word for words in phrases for word in words}
    is_unclear |= len(scales) > 1 or bool(scales and every_word & _COUNTS)
    scale = max(scales, default=1 if currencies and every_word & _PREPOSITIONS else None)
    codes = currencies - {""}
    is_only_unit = bool(scales or currencies) and every_word <= _KNOWN
    return Statement(text, scale, codes.pop() if len(codes) == 1 else "", is_unclear, is_only_unit)


def _unit_within(words: list[str]) -> tuple[int, int]:
    """Where "in thousands of euros" starts and stops in the middle of a title, or (0, 0)."""
    for start, word in enumerate(words):
        run = list(takewhile(_KNOWN.__contains__, words[start:]))
        if word in _PREPOSITIONS and _SCALES.keys() & run and start + len(run) < len(words):
            return start, start + len(run)
    return 0, 0


def _start_of_unit(words: list[str], is_title: bool) -> int:
    """Where the words that state a unit begin, which is the phrase's end if it has none."""
    start = len(words)
    while start and words[start - 1] in _KNOWN:
        start -= 1
    unit = set(words[start:])
    if start == 0:
        return 0
    if words[start - 1][0].isdigit() and words[start : start + 1] and words[start] in _SCALES | _SHORT_SCALES:
        return len(words)  # an amount, such as 600 million
    is_marked = unit & _PREPOSITIONS or unit & _CURRENCY.keys() or unit & _LEADS or "000" in unit
    has_scale = unit & _SCALES.keys() or (unit & _SHORT_SCALES.keys() and unit & _CURRENCY.keys())
    has_currency = unit & _PREPOSITIONS and unit & _CURRENCY.keys()
    return start if (is_title or unit & _LEADS) and is_marked and (has_scale or has_currency) else len(words)


def _mentions_scale(words: list[str]) -> bool:
    for before, word, after in zip(["", *words], words, [*words[1:], ""], strict=False):
        is_amount = before[:1].isdigit() and not re.fullmatch(r"10*|(19|20)\d\d", before)
        is_short = word in _SHORT_SCALES and (before in _CURRENCY or after in _CURRENCY)
        if (word in _SCALES or word in _UNCLEAR or is_short) and not is_amount:
            return True
    return False


def _mentions_unit(words: list[str]) -> bool:
    """True also for "Amounts in myriads", "KES myriads" and "in myriad euros", which have a word that is not known."""
    unknown = [word for word in words if word not in _KNOWN]
    has_one_stranger = len(unknown) == 1 and unknown[0].isalpha() and words[-1] == unknown[0]
    is_announced = bool(set(words) & _LEADS) and (bool(set(words) & _PREPOSITIONS) or len(words) == 2)
    is_before_currency = len(words) > 2 and words[-3] in _PREPOSITIONS and words[-1] in _CURRENCY
    return (
        _mentions_scale(words)
        or is_before_currency
        or (has_one_stranger and (is_announced or (len(words) == 2 and words[0] in _CODES)))
    )


def split_heading(heading: str) -> tuple[str, str]:
    """A heading without the unit that ends it, and that unit: "Premium (KES m)" is "Premium" and "(KES m)"."""
    for match in re.finditer(r"^|(?<=[\s_,])\S|[(\[]", heading):
        tail = heading[match.start() :]
        statement = read_statement(tail.replace("_", " "))
        is_sure = tail[:1] in "([" or statement.scale or name_key(tail) in _CURRENCY
        if statement.is_only_unit and is_sure and (not match.start() or not _leads(tail)):
            return heading[: match.start()].rstrip(" _,-"), tail.replace("_", " ")
        if statement.is_unclear and tail[:1] in "([":
            return heading[: match.start()].rstrip(), tail
    return heading, ""


def _leads(tail: str) -> bool:
    """The word "amount" in "Claims amount in millions" is the heading's own."""
    return name_key(re.split(r"[\s_]", tail)[0]) in _LEADS
