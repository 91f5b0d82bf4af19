"""Finding the business that somebody meant by a name."""

from collections import defaultdict
from collections.abc import Iterable

from solvigil.returns import sectors
from solvigil.returns.items import code_key, name_key
from solvigil.returns.register import Register


class Businesses:
    def __init__(self, lineage: Iterable[tuple[str, str]], register: Register) -> None:
        """`lineage` pairs each business that filed with the one that it is part of today."""
        self._register = register
        self._by_name: dict[str, dict[str, str]] = defaultdict(dict)
        self._by_code: dict[str, dict[str, str]] = {}
        for filer, insurer in lineage:
            for business in (filer, insurer):
                name, sector = sectors.split(business)
                self._by_name[name_key(name)][sector] = insurer
                self._by_code[code_key(name)] = self._by_name[name_key(name)]

    def by_sector(self, spelling: str) -> dict[str, str]:
        """Every business of an insurer. A composite has several, and a stranger none."""
        name = self._register.name(spelling) or spelling
        return self._by_name.get(name_key(name)) or self._by_code.get(code_key(name), {})

    def find(self, spelling: str, sector: str = "") -> str | None:
        """With no sector given, the insurer's only business, or else its general one."""
        own = self.by_sector(spelling)
        if not sector and len(own) == 1:
            return next(iter(own.values()))
        return own.get(sector or sectors.GENERAL)
