"""Whether code that needs two sizes to be equal is wrong."""

from .facts import Facts
from .poly import Poly, Size, cancel
from .relations import Relation
from .symbols import Kind, Symbol


def conflict(facts: Facts, a: Size, b: Size, *, broadcast: bool = False, free: bool = True) -> dict[str, int] | None:
    """Sizes for which needing `a == b` fails, or None if the need may be met.

    With `free`, sizes that are allowed to differ conflict too. With `broadcast`, a 1 matches anything.
    """
    if isinstance(a, int) and isinstance(b, int):
        return None if a == b or (broadcast and 1 in (a, b)) else {}
    equal = facts.equal(a, b)
    if equal or (broadcast and (facts.equal(a, 1) or facts.equal(b, 1))):
        return None
    try:
        if equal is None and not (free and _may_differ(facts.simplify(a - b))):
            return None
        varying = [size for size in (a, b) if isinstance(facts.simplify(size), Poly)]
        # A witness with no empty axis is the more convincing.
        for least in (2,) if broadcast else (1, 0):
            large = [Relation(size - least, ">=") for size in varying]
            witness = facts.counterexample(Relation(a - b, "!="), *large, about=(a, b))
            if witness is not None:
                return witness
    except ArithmeticError:
        pass
    return None


def _may_differ(gap: Size) -> bool:
    """Whether the code's own declarations allow this difference not to be 0."""
    if isinstance(gap, int):
        return gap != 0
    if all(each.kind is Kind.EXPORTED for each in gap.symbols):
        return True
    _, (core,) = cancel(gap)
    if isinstance(core, int) or core.constant or sorted(k for _, k in core.terms) != [-1, 1]:
        return False
    return all(
        len(monomial) == 1 and isinstance(monomial[0], Symbol) and monomial[0].kind is Kind.DECLARED
        for monomial, _ in core.terms
    )
