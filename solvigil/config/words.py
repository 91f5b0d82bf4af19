"""The words by which files are read, in the languages that regulators write."""

import tomllib

from solvigil import shipped

WORDS = tomllib.loads((shipped("data") / "words.toml").read_text(encoding="utf-8"))
