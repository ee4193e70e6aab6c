"""The integer arithmetic that the jaxtyping, export and mask grammars share."""

import operator
import re
from collections.abc import Callable, Mapping
from enum import Enum
from typing import NamedTuple, TypeAlias

from ..dims import Size, TooComplex, maximum, minimum
from ..dims.poly import MAX_BITS, exact_quotient
from .errors import SpecError, SpecTooLarge, check_length

MAX_NESTING = 16
_TOKEN = re.compile(r"\w+|\{[^{}]*\}|\.\.\.|\*\*|//|\S")

Operation: TypeAlias = Callable[[Size, Size], Size]
Program: TypeAlias = tuple[int | str | Operation, ...]  # in postfix order; a string is a name


class Placeholder(Enum):
    """Sizes that a spec leaves to the actual argument."""

    ONE = "_"
    REST = "..."


class Dialect(NamedTuple):
    sums: tuple[str, ...]
    products: tuple[str, ...]
    power: str | None
    functions: Mapping[str, Operation]
    python: bool  # with parentheses, signs anywhere, and any exponent


def _power(base: Size, exponent: Size) -> Size:
    if not isinstance(exponent, int) or not 0 <= exponent <= MAX_BITS:
        raise TooComplex("the exponent is not a small whole number")
    result: Size = base**exponent
    return result


def _divide(size: Size, divisor: Size) -> Size:
    quotient = exact_quotient(size, divisor)
    if quotient is None:
        raise ArithmeticError("the quotient is not a whole number")
    return quotient


EXTREMES: dict[str, Operation] = {"min": minimum, "max": maximum}
_OPERATORS: dict[str, Operation] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": _divide,
    "//": operator.floordiv,
    "%": operator.mod,
}


class Parser:
    """A cursor over the tokens of one spec."""

    def __init__(self, text: str, dialect: Dialect) -> None:
        check_length(text)
        self._dialect = dialect
        self._tokens: list[str] = ["", *reversed(_TOKEN.findall(text))]
        self._nesting = 0

    def peek(self) -> str:
        """The next token, which is empty at the end."""
        return self._tokens[-1]

    def accept(self, *tokens: str | None) -> str | None:
        return self._tokens.pop() if self.peek() in tokens else None

    def expect(self, token: str) -> None:
        if not self.accept(token):
            raise self._unexpected(repr(token))

    def finish(self) -> None:
        if self.peek():
            raise self._unexpected("the end")

    def shape(self) -> tuple[Program | Placeholder, ...]:
        """Sizes and placeholders between commas, perhaps in parentheses, up to the end of the text."""
        opened = 0
        while self.accept("("):
            opened += 1
        sizes: list[Program | Placeholder] = []
        while self.peek() not in ("", ")"):
            token = self.accept("_", "...")
            sizes.append(Placeholder(token) if token else self.expression())
            if token == "..." or self.peek() in ("", ")"):
                break
            self.expect(",")
        for _ in range(opened):
            self.expect(")")
        self.finish()
        return tuple(sizes)

    def expression(self) -> Program:
        # Outside Python, only the first term can have a sign of its own.
        sign = None if self._dialect.python else self.accept(*self._dialect.sums)
        program = (0, *self._term(), _OPERATORS[sign]) if sign else self._term()
        while token := self.accept(*self._dialect.sums):
            program = (*program, *self._term(), _OPERATORS[token])
        return program

    def _term(self) -> Program:
        program = self._factor()
        while token := self.accept(*self._dialect.products):
            program = (*program, *self._factor(), _OPERATORS[token])
        return program

    def _factor(self) -> Program:
        self._nesting += 1
        if self._nesting > MAX_NESTING:
            raise SpecTooLarge(f"the spec is nested more than {MAX_NESTING} deep")
        program: Program
        if self._dialect.python and (sign := self.accept("+", "-")):
            program = (0, *self._factor(), _OPERATORS[sign])
        else:
            program = self._operand()
            if self.accept(self._dialect.power):
                program = (*program, *(self._factor() if self._dialect.python else (self._integer(),)), _power)
        self._nesting -= 1
        return program

    def _operand(self) -> Program:
        token = self.peek()
        if self.accept("-"):
            return (-self._integer(),)
        if self._dialect.python and self.accept("("):
            program = self.expression()
            self.expect(")")
            return program
        if self.accept(*self._dialect.functions):
            return self._call(self._dialect.functions[token])
        if token.isidentifier() or (self._dialect.python and token.startswith("{") and token.endswith("}")):
            return (self._tokens.pop(),)
        if not token[:1].isdigit():
            raise self._unexpected("a name or an integer")
        return (self._integer(),)

    def _call(self, function: Operation) -> Program:
        self.expect("(")
        program = self.expression()
        self.expect(",")
        program = (*program, *self.expression(), function)
        while self._dialect.python and self.accept(","):
            program = (*program, *self.expression(), function)
        self.expect(")")
        return program

    def _integer(self) -> int:
        try:
            value = int(self.peek())
        except ValueError:
            raise self._unexpected("an integer") from None
        self._tokens.pop()
        return value

    def _unexpected(self, wanted: str) -> SpecError:
        return SpecError(f"expected {wanted} but found {repr(self.peek()) if self.peek() else 'the end'}")


def run(program: Program, lookup: Callable[[str], Size]) -> Size:
    stack: list[Size] = []
    try:
        for step in program:
            if isinstance(step, int | str):
                value = step if isinstance(step, int) else lookup(step)
            else:
                right = stack.pop()
                value = step(stack.pop(), right)
            if isinstance(value, int) and value.bit_length() > MAX_BITS:
                raise TooComplex("the size is too large")
            stack.append(value)
    except TooComplex as error:
        raise SpecTooLarge(str(error)) from None
    except ArithmeticError as error:
        raise SpecError(str(error)) from None
    return stack[0]


def run_shape(
    shape: tuple[Program | Placeholder, ...], lookup: Callable[[str], Size]
) -> tuple[Size | Placeholder, ...]:
    return tuple(size if isinstance(size, Placeholder) else run(size, lookup) for size in shape)
