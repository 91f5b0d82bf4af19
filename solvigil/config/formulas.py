"""A user's formula, read into steps of arithmetic. Python's parser reads it, and nothing ever runs it."""

import ast
from collections.abc import Collection, Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from solvigil.config.toml import unknown_name

MOST_CHARACTERS, MOST_STEPS = 400, 400
_LARGEST = 1e30
_OPERATORS = {ast.Add: "add", ast.Sub: "subtract", ast.Mult: "multiply", ast.Div: "divide"}
_ALLOWED = "Use items, ratios, numbers, + - * /, brackets, last_year(x), abs(x), min(x, y) and max(x, y)."


class Step(NamedTuple):
    """A figure or a number goes on top of a stack. Any other operation takes its arguments from there."""

    operation: str
    operand: str | None = None
    quarters_back: int = 0
    number: float | None = None


class FormulaError(ValueError):
    def __init__(self, ratio: str, column: int, fault: str) -> None:
        super().__init__(fault)
        self.ratio, self.column = ratio, column


class Formulas:
    """The formulas of one home. They may name any of `operands`, and each other."""

    def __init__(self, formulas: Mapping[str, str], operands: Collection[str]) -> None:
        self.texts = {ratio: " ".join(text.split()) for ratio, text in formulas.items()}
        self.operands = operands

    def steps(self, ratio: str) -> list[Step]:
        """In the order in which they are taken."""
        steps = list(islice(self._walk(self._parse(ratio), [ratio], 0), MOST_STEPS + 1))
        if len(steps) > MOST_STEPS:
            raise FormulaError(
                ratio, 1, f"with the formulas that it names, it has over {MOST_STEPS} steps. Shorten it."
            )
        if not any(step.operand for step in steps):
            raise FormulaError(ratio, 1, "it names no item or ratio, so it would be the same for everybody.")
        return steps

    def _parse(self, ratio: str) -> ast.expr:
        text = self.texts[ratio]
        if len(text) > MOST_CHARACTERS:
            raise FormulaError(ratio, MOST_CHARACTERS, f"it is over {MOST_CHARACTERS} characters long. Shorten it.")
        for column, character in enumerate(text, 1):
            # The parser would drop all that follows a #, and read some letters as others.
            if character == "#" or not (character.isascii() and character.isprintable()):
                raise FormulaError(ratio, column, f"{character!r} is not allowed. {_ALLOWED}")
        try:
            return ast.parse(text, mode="eval").body
        except SyntaxError as error:
            raise FormulaError(ratio, error.offset or len(text) + 1, f"it cannot be read. {_ALLOWED}") from None

    def _walk(self, node: ast.expr, within: list[str], back: int) -> Iterator[Step]:
        """`within` has the formulas that led here, and `back` the quarters by which figures go back."""

        def fault(message: str) -> FormulaError:
            return FormulaError(within[-1], node.col_offset + 1, message)

        match node:
            case ast.Name(name) if name in within:
                raise fault(f"it goes round in a circle: {', '.join([*within, name])}.")
            case ast.Name(name) if name in self.texts:
                yield from self._walk(self._parse(name), [*within, name], back)
            case ast.Name(name):
                if unknown := unknown_name([name], [*self.operands, *self.texts]):
                    raise fault(unknown)
                yield Step("figure", name, back)
            case ast.Constant(int() | float() as number) if not isinstance(number, bool) and number < _LARGEST:
                yield Step("number", number=float(number))
            case ast.UnaryOp(ast.UAdd(), value):
                yield from self._walk(value, within, back)
            case ast.UnaryOp(ast.USub(), value):
                yield Step("number", number=0.0)
                yield from self._walk(value, within, back)
                yield Step("subtract")
            case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
                yield from self._walk(left, within, back)
                yield from self._walk(right, within, back)
                yield Step(_OPERATORS[type(operator)])
            case ast.Call(ast.Name("last_year"), [value], []):
                if back:
                    raise fault("a formula can go back one year only.")
                yield from self._walk(value, within, 4)
            case ast.Call(ast.Name("abs"), [value], []):
                yield from self._walk(value, within, back)
                yield Step("abs")
            case ast.Call(ast.Name("min" | "max" as function), [one, other], []):
                yield from self._walk(one, within, back)
                yield from self._walk(other, within, back)
                yield Step(function)
            case _:
                raise fault(f"'{ast.get_source_segment(self.texts[within[-1]], node)}' is not allowed. {_ALLOWED}")
