"""Where plain Python needs a concrete value and gets a traced one, or a size that is symbolic under export."""

from __future__ import annotations

from shapelint.dims import Kind, Poly
from shapelint.interpreter.axes import Dim
from shapelint.interpreter.machine import Machine
from shapelint.interpreter.values import Array, Value
from shapelint.syntax import ir


def is_exported(dim: Dim) -> bool:
    """Whether a size is symbolic under export, and owes nothing to sizes that we merely do not know."""
    return isinstance(dim.size, Poly) and all(symbol.kind is Kind.EXPORTED for symbol in dim.size.symbols)


def require_static(m: Machine, value: Value, use: str, node: ir.Node, help: str | None = None) -> bool:
    """Report a traced array in a place that needs its value. True if all is well."""
    if not (isinstance(value, Array) and value.traced):
        return True
    help = help or "compute it from shapes or static arguments, with Python or NumPy"
    m.report("dynamic-shape", f"{use} needs a static value, but this one is traced", node, help=help, operands=[value])
    return False


def require_concrete(m: Machine, value: Value, use: str, node: ir.Node, help: str | None = None) -> bool:
    """Also report a size that is symbolic under export. True if all is well."""
    if isinstance(value, Dim) and is_exported(dim := m.simplify(value)):
        m.report("unmaskable-call", f"{use} needs a concrete size, but {dim} is symbolic", node, help=help)
        return False
    return require_static(m, value, use, node, help)
