"""Sizes as Python expressions."""

from itertools import groupby

from .poly import Atom, Opaque, Poly, Size, Term, terms_of


def format_size(size: Size) -> str:
    if isinstance(size, int):
        return str(size)
    quotient = Poly(size.terms, 0).atom if size.constant < 0 else None
    if isinstance(quotient, Opaque) and quotient.operator == "//" and isinstance(quotient.right, int):
        # The normal form of (n-1)//2 is (n+1)//2-1, which nobody writes.
        try:
            return f"{_operand(quotient.left + size.constant * quotient.right)}//{quotient.right}"
        except ArithmeticError:
            pass
    first, *others = sorted(terms_of(size), key=lambda term: term[1] < 0)
    text = _term(first, bare=first[1] > 0)
    text = text if first[1] > 0 else f"-{text}"
    return text + "".join(("+" if term[1] > 0 else "-") + _term(term, bare=True) for term in others)


def _term(term: Term, *, bare: bool) -> str:
    """A term without its sign. `bare` says that a lone quotient or remainder needs no parentheses."""
    monomial, coefficient = term
    bare = bare and len(monomial) == 1 and abs(coefficient) == 1
    factors = [] if monomial and abs(coefficient) == 1 else [str(abs(coefficient))]
    for atom, repeats in groupby(monomial):
        power = len(list(repeats))
        factors.append(_atom(atom, bare=bare) + (f"**{power}" if power > 1 else ""))
    return "*".join(factors)


def _atom(atom: Atom, *, bare: bool) -> str:
    if not isinstance(atom, Opaque):
        return str(atom)
    if atom.operator in ("min", "max"):
        return f"{atom.operator}({atom.left}, {atom.right})"
    text = f"{_operand(atom.left)}{atom.operator}{_operand(atom.right)}"
    return text if bare else f"({text})"


def _operand(size: Size) -> str:
    if isinstance(size, int):
        return str(size)
    return f"({size})" if size.atom is None else _atom(size.atom, bare=False)
