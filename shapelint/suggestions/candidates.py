"""The edits that are worth a trial: each undoes a common slip in one expression.

Each comes with a cost. Mending what is written costs less than adding an operation, which may only make up for a slip
elsewhere.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from shapelint.project.shapes import Shape, has_rank
from shapelint.report.finding import Suggestion
from shapelint.suggestions.code import Code, Span

Candidates = Iterator[tuple[float, Suggestion]]

_AXIS_KEYWORDS = ("axis", "dim", "axes", "in_axes", "out_axes")
_REDUCTIONS = re.compile(r"(nan)?(sum|mean|a?max|a?min|std|var|prod|median|argmax|argmin)|norm|logsumexp|any|all")
_TAKES_AXIS = re.compile(rf"{_REDUCTIONS.pattern}|concat(enate)?|cat|stack|(un)?squeeze|expand_dims|(log_)?softmax")
_TAKES_SIZES = re.compile(r"zeros|ones|empty|full|eye|reshape|view|broadcast_to|normal|uniform|randn?|Linear|Dense")
_JOINS = {
    "hstack": "vstack",
    "vstack": "hstack",
    "stack": "concatenate",
    "concatenate": "stack",
    "cat": "stack",
}
_BUILTINS = ("sum", "max", "min", "any", "all")


class Suspect(NamedTuple):
    code: Code
    node: ast.expr
    sizes: Sequence[str]  # those that the finding speaks of
    operand: Shape | None  # its shape, if that is one of those that failed: only then may an added operation help


def candidates(suspect: Suspect) -> Candidates:
    for slip in _SLIPS:
        yield from slip(suspect)


def _transposes(suspect: Suspect) -> Candidates:
    code, node = suspect.code, suspect.node
    shape = suspect.operand
    if isinstance(node, ast.Attribute) and node.attr in ("T", "mT"):
        span = Span(code.outer_span(node.value).end, code.span(node).end)
        yield 0.75, code.edit(span, "", f"do not transpose {code.quoted(node.value)}")
    elif _is_read(node) and shape and len(shape) > 1 and has_rank(shape[-2:]):
        suffixes = [".T" if len(shape) == 2 else ".swapaxes(-1, -2)"] if shape[-1] != shape[-2] else []
        suffixes += [".swapaxes(1, 2)"] if len(shape) > 3 else []  # heads and positions
        for suffix in suffixes:
            cost = 1.25 if suffix == ".T" else 1.5
            yield cost, code.append(node, suffix, f"transpose {code.quoted(node)} with `{suffix}`")


def _keepdims(suspect: Suspect) -> Candidates:
    code, node = suspect.code, suspect.node
    if not (isinstance(node, ast.Call) and _REDUCTIONS.fullmatch(_called(node))):
        return
    if isinstance(node.func, ast.Name) and node.func.id in _BUILTINS:
        return
    keywords = {each.arg: each.value for each in node.keywords}
    given = keywords.get("keepdims") or keywords.get("keepdim")
    if isinstance(given, ast.Constant):
        yield 0.5, code.replace(given, str(not given.value), f"{'drop' if given.value else 'keep'} the reduced axis")
    elif not given and (node.args or keywords):
        is_torch = "dim" in keywords or ("axis" not in keywords and re.search(r"\bimport torch\b", code.text))
        option = "keepdim=True" if is_torch else "keepdims=True"
        end = max(code.outer_span(each).end for each in (*node.args, *keywords.values()))
        yield 0, code.edit(Span(end, end), f", {option}", f"pass {option} to `{_called(node)}`")


def _new_axes(suspect: Suspect) -> Candidates:
    code, node = suspect.code, suspect.node
    shape = code.shape(node)
    if not (shape and _is_read(node)):
        return
    message = f"give {code.quoted(node)} a new axis"
    items = _indices(node)
    if any(map(_is_range, items)):
        starts, end = [code.outer_span(item).start for item in items], code.outer_span(items[-1]).end
        for cost, at, added in [(0.75, end, ", None"), *((1, start, "None, ") for start in reversed(starts))]:
            index = " ".join((code.text[starts[0] : at] + added + code.text[at:end]).split())
            yield cost, code.edit(Span(at, at), added, f"{message} with `[{index}]`")
    elif suspect.operand:
        is_vector = len(shape) == 1 and has_rank(shape)
        costs = (
            {"[:, None]": 1.125, "[None]": 2} if is_vector else {"[..., None]": 1.75, "[None]": 2, "[:, None]": 2.25}
        )
        yield from ((cost, code.append(node, index, f"{message} with `{index}`")) for index, cost in costs.items())


def _fewer_axes(suspect: Suspect) -> Candidates:
    code, node = suspect.code, suspect.node
    shape = suspect.operand
    if not (shape and _is_read(node) and len(shape) > 1 and has_rank(shape)):
        return
    yield 2.25, code.append(node, ".ravel()", f"flatten {code.quoted(node)}")
    if 1 in shape[1:]:  # a first axis of 1 is often a dummy batch, and the edit would fail on a real one
        axis = -1 if shape[-1] == 1 else shape.index(1, 1)
        yield 2, code.append(node, f".squeeze({axis})", f"drop the axis of size 1 from {code.quoted(node)}")


def _other_axes(suspect: Suspect) -> Candidates:
    code, node = suspect.code, suspect.node
    if not isinstance(node, ast.Call):
        return
    given = [(each.arg, each.value) for each in node.keywords if each.arg in _AXIS_KEYWORDS]
    if not given and node.args and _TAKES_AXIS.fullmatch(_called(node)):
        given = [("axis", node.args[-1])]
    for keyword, value in given:
        for item in getattr(value, "elts", [value]):
            old = code.written(code.span(item))
            others = ["None", "0", "1"] if keyword == "in_axes" else ["0", "-1", "1", "-2", "2"]
            if _integer(item) is not None or old in others:
                for position, new in enumerate(each for each in others if each != old):
                    message = f"use {new} instead of {old} for the {keyword} of `{_called(node)}`"
                    yield 0.5 + position / 8, code.replace(item, new, message)


def _products(suspect: Suspect) -> Candidates:
    code, node = suspect.code, suspect.node
    if not (isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult | ast.MatMult)):
        return
    between = Span(code.outer_span(node.left).end, code.outer_span(node.right).start)
    if isinstance(node.op, ast.MatMult):
        yield 1, code.swap(node.left, node.right, bracket_first=isinstance(node.left, ast.BinOp))
        yield 2.5, code.edit(between, code.written(between).replace("@", "*", 1), "multiply by elements, with `*`")
    elif all(code.shape(side) != () and not isinstance(side, ast.Constant) for side in (node.left, node.right)):
        yield 1, code.edit(between, code.written(between).replace("*", "@", 1), "use the matrix product `@`")


def _swaps(suspect: Suspect) -> Candidates:
    """Of arguments, of sizes in a shape, of indices, and of the names that a shape is unpacked into."""
    code, node = suspect.code, suspect.node
    items = node.args if isinstance(node, ast.Call) else node.elts if isinstance(node, ast.Tuple | ast.List) else []
    for first, second in list(combinations(items[-3:], 2))[::-1]:
        if ast.dump(first) != ast.dump(second) and ast.Starred not in (type(first), type(second)):
            are_last = second is items[-1] and first is items[-2]
            # Sizes that are written as numbers usually describe the data.
            are_facts = _is_size(code, first) and None not in (_integer(first), _integer(second))
            yield (0.75 if are_last else 1.25) + are_facts / 2, code.swap(first, second)


def _sizes(suspect: Suspect) -> Candidates:
    code, node, sizes = suspect.code, suspect.node, suspect.sizes
    if isinstance(node, ast.Subscript) and isinstance(node.value, ast.Attribute) and node.value.attr == "shape":
        if (axis := _integer(node.slice)) is not None:
            for position, other in enumerate(each for each in (0, 1, -1, 2) if each != axis):
                message = f"take the size of axis {other} of {code.quoted(node.value.value)}"
                yield 0.25 + position / 8, code.replace(node.slice, str(other), message)
    elif (old := code.written(code.span(node))) in sizes and _is_size(code, node):
        for size in (each for each in sizes if each not in (old, "0", "1")):
            new = _name_for(code, node, size)
            yield 2.5 + new.isdecimal() / 2, code.replace(node, new, f"use the size {new} instead of {old}")


def _slice_ends(suspect: Suspect) -> Candidates:
    code, node, sizes = suspect.code, suspect.node, suspect.sizes
    numbers = {int(size) for size in sizes if size.isdecimal()} - {1}
    is_off_by_one = any(size.endswith(("-1", "+1")) for size in sizes) or any(size + 1 in numbers for size in numbers)
    if isinstance(node, ast.Slice) and is_off_by_one and not node.step:
        start, end = code.span(node)
        beside = code.written(code.span(next(each for each in code.ancestors(node) if isinstance(each, ast.stmt))))
        # The ends usually come as a pair, as in `x[1:] - x[:-1]`.
        if not node.lower:
            yield 0.25 + ("1:" in beside) / 2, code.edit(Span(start, start), "1", "leave out the first item")
        if not node.upper:
            yield 0.25 + (":-1" in beside) / 2, code.edit(Span(end, end), "-1", "leave out the last item")


def _joins(suspect: Suspect) -> Candidates:
    code, node = suspect.code, suspect.node
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
        old, end = node.func.attr, code.span(node.func).end
        if new := _JOINS.get(old):
            new = "cat" if new == "concatenate" and getattr(node.func.value, "id", "") == "torch" else new
            yield 0.75, code.edit(Span(end - len(old), end), new, f"join with `{new}` instead of `{old}`")


def _patterns(suspect: Suspect) -> Candidates:
    """The last two axes that an einsum or einops pattern gives."""
    code, node = suspect.code, suspect.node
    if isinstance(node, ast.Constant) and isinstance(node.value, str) and "->" in node.value:
        written = code.written(code.span(node))
        name = r"\w+" if " " in node.value.rpartition("->")[2].strip() else r"\w"
        swapped = re.sub(rf"(->.*?)({name})( *)(?<!\w(?=\w\w))({name})( *['\"]+)$", r"\1\4\3\2\5", written)
        if swapped != written:
            yield 0.5, code.replace(node, swapped, "swap the last two axes of the pattern's result")


_SLIPS: tuple[Callable[[Suspect], Candidates], ...] = (
    _keepdims,
    _other_axes,
    _sizes,
    _swaps,
    _joins,
    _patterns,
    _products,
    _slice_ends,
    _transposes,
    _new_axes,
    _fewer_axes,
)


def _called(node: ast.Call) -> str:
    return str(getattr(node.func, "attr", getattr(node.func, "id", "")))


def _is_read(node: ast.expr) -> bool:
    return not isinstance(getattr(node, "ctx", None), ast.Store)


def _integer(node: ast.expr) -> int | None:
    match node:
        case ast.Constant(value=int(value)):
            return value
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int(value))):
            return -value
    return None


def _indices(node: ast.expr) -> list[ast.expr]:
    if not isinstance(node, ast.Subscript):
        return []
    return node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]


def _is_range(index: ast.expr) -> bool:
    return isinstance(index, ast.Slice) or (isinstance(index, ast.Constant) and index.value in (..., None))


def _is_size(code: Code, node: ast.expr) -> bool:
    call = next(each for each in code.ancestors(node) if not isinstance(each, ast.Tuple | ast.List | ast.keyword))
    return isinstance(call, ast.Call) and bool(_TAKES_SIZES.fullmatch(_called(call)))


def _name_for(code: Code, node: ast.expr, size: str) -> str:
    """A variable that is set to the size, since a name says more than a number; or else the size itself."""
    for scope in code.ancestors(node):
        for statement in scope.body if isinstance(scope, ast.FunctionDef | ast.Module) else ():
            match statement:
                case ast.Assign(targets=[ast.Name(id=name)], value=value) if str(_integer(value)) == size:
                    if statement.lineno < node.lineno:
                        return name
    return size
