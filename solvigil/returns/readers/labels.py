"""What the label of a row or a class says about whether it is a total."""

from functools import lru_cache

from solvigil.config.words import WORDS
from solvigil.returns.items import label_key, label_keys

_WORDS, _QUALIFIERS, _SUMMARIES, _HINTS, _COMPANY_ENDINGS = (
    label_keys(WORDS["totals"][key]) for key in ("words", "qualifiers", "summaries", "hints", "company_endings")
)
_BREAKDOWNS = tuple(f"{key}_" for key in label_keys(WORDS["totals"]["breakdowns"]))
_UNSPACED = [word for word in _WORDS if ord(word[0]) > 0x1000]  # scripts that join them to other words


@lru_cache(maxsize=2**16)
def _words(label: str) -> list[str]:
    key = label_key(label)
    return [joined] if (joined := key.replace("_", "")) in _WORDS else key.split("_")


def is_bare_total(label: str) -> bool:
    return len(_words(label)) == 1 and _words(label)[0] in _WORDS


def is_total(label: str) -> bool:
    """True where the label can be nothing else, as "Grand total" and "Total (A+B)"."""
    words = _words(label)
    others = [word for word in words if word not in _WORDS]
    is_qualified = all(
        word in _QUALIFIERS or word[:4].isdigit() or (len(word) == 1 and "+" in label) for word in others
    )
    return "_".join(words) in _SUMMARIES or (len(others) < len(words) and is_qualified)


def is_breakdown(label: str) -> bool:
    """True for "of which private cars", which the row or class before it includes."""
    return "_".join([*_words(label), ""]).startswith(_BREAKDOWNS)


def says_total(label: str) -> bool:
    return any(word in _WORDS or any(each in word for each in _UNSPACED) for word in _words(label))


def may_be_total(label: str) -> bool:
    """True for "Mutual sector total", and not for "Total Insurance Ltd"."""
    words = _words(label)
    return (says_total(label) or not _HINTS.isdisjoint(words)) and words[-1] not in _COMPANY_ENDINGS
