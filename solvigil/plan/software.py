"""A digest of Solvigil's code and libraries, which are inputs of every result."""

import hashlib
import re
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, requires, version
from pathlib import Path

import solvigil
from solvigil.home import files

_SOURCE = (".py", ".sql", ".yml", ".csv", ".html", ".js", ".css", ".docx")


@cache
def source_digest(*folders: Path) -> str:
    digest = hashlib.sha256(solvigil.__version__.encode())
    for folder in folders:
        for path in sorted(folder.rglob("*")):
            # dbt run by hand leaves its compiled SQL in target/.
            if path.suffix in _SOURCE and "target" not in path.relative_to(folder).parts and path.name[0] != ".":
                digest.update(path.read_bytes())
    return digest.hexdigest()[:20]


def _libraries() -> dict[str, str]:
    """The version of each library that Solvigil declares, so that none can be forgotten."""
    versions = {}
    for requirement in requires("solvigil") or []:
        if "extra ==" not in requirement:
            name = re.split(r"[^\w.-]", requirement)[0]
            with suppress(PackageNotFoundError):  # it is for another platform
                versions[name] = version(name)
    return versions


@cache
def software_digest() -> str:
    package = Path(solvigil.__file__).parent
    code = [package, package.parent / "ml", package.parent / "dagster_project", solvigil.shipped("dbt_models")]
    return files.digest(source_digest(*code), _libraries())
