"""Lowers libcst's expressions to the IR.

This is the hottest code of a cold run, which is why it compares exact types: `isinstance` is slow on libcst's
abstract classes.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Literal

import libcst as cst

from shapelint.syntax import ir, literals
from shapelint.syntax.errors import Refused
from shapelint.syntax.limits import check_limits
from shapelint.syntax.literals import identifier
from shapelint.syntax.scopes import ATTRIBUTE_SETTERS, MUTATING_METHODS, RESHAPING_METHODS, Scope

BINARY_OPERATORS: dict[type, str] = {
    getattr(cst, name + suffix): stem
    for name, stem in {
        "Add": "add",
        "Subtract": "sub",
        "Multiply": "mul",
        "Divide": "truediv",
        "FloorDivide": "floordiv",
        "Modulo": "mod",
        "Power": "pow",
        "MatrixMultiply": "matmul",
        "LeftShift": "lshift",
        "RightShift": "rshift",
        "BitAnd": "and",
        "BitOr": "or",
        "BitXor": "xor",
    }.items()
    for suffix in ("", "Assign")
}
_UNARY_OPERATORS: dict[type, Literal["neg", "pos", "invert", "not"]] = {
    cst.Minus: "neg",
    cst.Plus: "pos",
    cst.BitInvert: "invert",
    cst.Not: "not",
}
_COMPARISONS: dict[type, str] = {
    cst.Equal: "eq",
    cst.NotEqual: "ne",
    cst.LessThan: "lt",
    cst.LessThanEqual: "le",
    cst.GreaterThan: "gt",
    cst.GreaterThanEqual: "ge",
    cst.Is: "is",
    cst.IsNot: "is not",
    cst.In: "in",
    cst.NotIn: "not in",
}
_DISPLAYS: dict[type, Literal["tuple", "list", "set"]] = {cst.Tuple: "tuple", cst.List: "list", cst.Set: "set"}
_COMPREHENSIONS: dict[type, Literal["list", "set", "generator"]] = {
    cst.ListComp: "list",
    cst.SetComp: "set",
    cst.GeneratorExp: "generator",
}
_KEYWORD_CONSTANTS = {"True": True, "False": False, "None": None}
_MUTATORS = MUTATING_METHODS | RESHAPING_METHODS | ATTRIBUTE_SETTERS | {"exec"}


class ExpressionLowering:
    def __init__(self) -> None:
        self.first_id = 0  # of the piece that is being lowered
        self.origins: list[cst.CSTNode] = []  # from that id on, the syntax that each IR node points at
        self.scope = Scope()
        self.imported: dict[str, str] = {}  # the dotted name that each name stands for, so far
        self.outside_calls: list[tuple[int, str]] = []

    def id(self, origin: cst.CSTNode) -> int:
        origins = self.origins
        origins.append(origin)
        return self.first_id + len(origins) - 1

    def expression(self, node: cst.CSTNode) -> ir.Expr:
        return _LOWER[type(node)](self, node)

    def optional(self, node: cst.CSTNode | None) -> ir.Expr | None:
        return None if node is None else _LOWER[type(node)](self, node)

    def opaque(self, node: cst.CSTNode) -> ir.Expr:
        return ir.Opaque(self.id(node), [])

    # Names and literals

    def name(self, node: cst.Name) -> ir.Expr:
        if node.value in _KEYWORD_CONSTANTS:
            return ir.Constant(self.id(node), _KEYWORD_CONSTANTS[node.value])
        return ir.Name(self.id(node), identifier(node))

    def literal(self, node: cst.CSTNode, value: int | str | None) -> ir.Expr:
        return self.opaque(node) if value is None else ir.Constant(self.id(node), value)

    def string(self, node: cst.BaseExpression) -> ir.Expr:
        """An f-string, or adjacent strings of any kind."""
        parts: list[ir.Expr] = []
        rest = node
        while type(rest) is cst.ConcatenatedString:
            parts += self.string_parts(rest.left)
            rest = rest.right
        parts += self.string_parts(rest)
        texts = [part.value for part in parts if type(part) is ir.Constant and type(part.value) is str]
        if len(texts) == len(parts):
            return ir.Constant(self.id(node), "".join(texts))
        if type(rest) is cst.FormattedString or (type(rest) is cst.SimpleString and "b" not in rest.prefix):
            return ir.FormatString(self.id(node), parts)
        return ir.Opaque(self.id(node), parts)

    def string_parts(self, node: cst.BaseExpression) -> list[ir.Expr]:
        if type(node) is not cst.FormattedString:
            return [self.expression(node)]
        return [
            self.literal(part, literals.format_text(part.value, node))
            if type(part) is cst.FormattedStringText
            else self.field(part)
            for part in node.parts
        ]

    def field(self, node: Any) -> ir.Expr:
        """A replacement field of an f-string or a t-string."""
        value = self.expression(node.expression)
        if node.conversion is None and node.format_spec is None and node.equal is None:
            return value
        return ir.Opaque(self.id(node), [value, *self.fields(node.format_spec or ())])

    def fields(self, parts: Sequence[cst.CSTNode]) -> list[ir.Expr]:
        return [self.field(part) for part in parts if hasattr(part, "expression")]

    # Access and calls

    def attribute(self, node: cst.Attribute) -> ir.Expr:
        name, value = identifier(node.attr), node.value
        if name == "__dict__":
            self.scope.assigned_attributes.add("*")
        return ir.Attribute(self.id(node), _LOWER[type(value)](self, value), name)

    def subscript(self, node: cst.Subscript) -> ir.Expr:
        value = self.expression(node.value)
        items = [self.expression(element.slice) for element in node.slice]
        if len(items) == 1 and type(node.slice[0].comma) is not cst.Comma and type(items[0]) is not ir.Starred:
            return ir.Subscript(self.id(node), value, items[0])
        return ir.Subscript(self.id(node), value, ir.Display(self.id(node), "tuple", items))

    def index(self, node: cst.Index) -> ir.Expr:
        return self.starred(node) if node.star else self.expression(node.value)

    def slice(self, node: cst.Slice) -> ir.Expr:
        return ir.Slice(self.id(node), self.optional(node.lower), self.optional(node.upper), self.optional(node.step))

    def starred(self, node: cst.Index | cst.Arg | cst.StarredElement) -> ir.Expr:
        return ir.Starred(self.id(node.value), self.expression(node.value))

    def call(self, node: cst.Call) -> ir.Expr:
        function = _LOWER[type(node.func)](self, node.func)
        args, keywords = self.arguments(node.args)
        if (type(function) is ir.Attribute or type(function) is ir.Name) and function.name in _MUTATORS:
            self.scope.call_mutator(function, args)
        call, suffix = ir.Call(self.id(node), function, args, keywords), ""
        root: ir.Expr = function
        while isinstance(root, ir.Attribute):
            suffix = f".{root.name}{suffix}"
            root = root.value
        if isinstance(root, ir.Name) and root.name in self.imported:
            self.outside_calls.append((call.id, self.imported[root.name] + suffix))
        return call

    def arguments(self, nodes: Sequence[cst.Arg]) -> tuple[list[ir.Expr], list[tuple[str | None, ir.Expr]]]:
        args: list[ir.Expr] = []
        keywords: list[tuple[str | None, ir.Expr]] = []
        for node in nodes:
            value = node.value
            if node.keyword is not None:
                keywords.append((identifier(node.keyword), _LOWER[type(value)](self, value)))
            elif not node.star:
                args.append(_LOWER[type(value)](self, value))
            elif node.star == "*":
                args.append(self.starred(node))
            else:
                keywords.append((None, self.expression(value)))
        return args, keywords

    # Operators

    def chain(self, node: cst.BaseExpression) -> ir.Expr:
        """Binary and logical operators. A loop walks down the left side, which can be very long."""
        links = []
        while type(node) is cst.BinaryOperation or type(node) is cst.BooleanOperation:
            links.append(node)
            node = node.left
        left = _LOWER[type(node)](self, node)
        for link in reversed(links):
            operator, right = type(link.operator), _LOWER[type(link.right)](self, link.right)
            if operator in BINARY_OPERATORS:
                left = ir.Binary(self.id(link), BINARY_OPERATORS[operator], left, right)
                if operator is cst.MatrixMultiply:
                    self.outside_calls.append((left.id, "array.__matmul__"))
            else:
                left = ir.Logical(self.id(link), "and" if operator is cst.And else "or", left, right)
        return left

    def unary(self, node: cst.UnaryOperation) -> ir.Expr:
        operator, operand = _UNARY_OPERATORS[type(node.operator)], self.expression(node.expression)
        if operator == "neg":
            if type(operand) is ir.Constant and (type(operand.value) is int or type(operand.value) is float):
                return ir.Constant(self.id(node), -operand.value)
            if type(operand) is ir.Imaginary:
                return ir.Imaginary(self.id(node), -operand.value)
        return ir.Unary(self.id(node), operator, operand)

    def comparison(self, node: cst.Comparison) -> ir.Expr:
        left = self.expression(node.left)
        rest = [(_COMPARISONS[type(item.operator)], self.expression(item.comparator)) for item in node.comparisons]
        return ir.Compare(self.id(node), left, rest)

    def conditional(self, node: cst.IfExp) -> ir.Expr:
        test, then = self.expression(node.test), self.expression(node.body)
        return ir.Conditional(self.id(node), test, then, self.expression(node.orelse))

    def walrus(self, node: cst.NamedExpr) -> ir.Expr:
        return self.capture(node, identifier(cst.ensure_type(node.target, cst.Name)), self.expression(node.value))

    def capture(self, origin: cst.CSTNode, name: str, value: ir.Expr) -> ir.Expr:
        self.scope.bind(name)
        return ir.Walrus(self.id(origin), name, value)

    def yield_(self, node: cst.Yield) -> ir.Expr:
        self.scope.yields = True
        if type(node.value) is cst.From:
            return ir.Yield(self.id(node), self.expression(node.value.item), True)
        return ir.Yield(self.id(node), self.optional(node.value), False)

    # Containers

    def display(self, node: cst.Tuple | cst.List | cst.Set) -> ir.Expr:
        items = [self.expression(item.value if type(item) is cst.Element else item) for item in node.elements]
        return ir.Display(self.id(node), _DISPLAYS[type(node)], items)

    def dictionary(self, node: cst.Dict) -> ir.Expr:
        items = [
            (self.expression(item.key) if type(item) is cst.DictElement else None, self.expression(item.value))
            for item in node.elements
        ]
        return ir.DictDisplay(self.id(node), items)

    def comprehension(self, node: Any) -> ir.Expr:
        self.scope.loops += 1
        clauses = []
        clause = node.for_in
        while clause is not None:
            target, iterable = self.expression(clause.target), self.expression(clause.iter)
            clauses.append(ir.Clause(target, iterable, [self.expression(item.test) for item in clause.ifs]))
            clause = clause.inner_for_in
        kind: Literal["list", "set", "dict", "generator"] = _COMPREHENSIONS.get(type(node)) or "dict"
        if kind != "dict":
            element = self.expression(node.elt)
        else:
            key = self.expression(node.key) if type(node) is cst.DictComp else self.opaque(node)
            element = ir.Display(self.id(node), "tuple", [key, self.expression(node.value)])
        self.scope.loops -= 1
        result = ir.Comprehension(self.id(node), kind, element, clauses)
        unpacks = type(element) is ir.Starred or (kind == "dict" and type(node) is not cst.DictComp)
        return ir.Opaque(self.id(node), [result]) if unpacks else result

    # Functions

    def lambda_(self, node: cst.Lambda) -> ir.Expr:
        parameters = self.parameters(node.params)
        scope = self.enter_function(parameters)
        body: list[ir.Stmt] = [ir.Return(self.id(node.body), self.expression(node.body))]
        self.scope = scope.close()
        kind: Literal["generator", "function"] = "generator" if scope.yields else "function"
        return ir.FunctionDef(self.id(node), "<lambda>", parameters, None, body, [], [], scope.names, kind, None)

    def enter_function(self, parameters: list[ir.Parameter]) -> Scope:
        self.scope = Scope(self.scope)
        for parameter in parameters:
            self.scope.bind(parameter.name)
        return self.scope

    def parameters(self, node: cst.Parameters) -> list[ir.Parameter]:
        groups: dict[Literal["positional", "either", "keyword", "*", "**"], Sequence[object]] = {
            "positional": node.posonly_params,
            "either": node.params,
            "*": [node.star_arg],
            "keyword": node.kwonly_params,
            "**": [node.star_kwarg],
        }
        return [
            ir.Parameter(
                self.id(item.name),
                identifier(item.name),
                kind,
                self.annotation(item.annotation),
                self.optional(item.default),
            )
            for kind, group in groups.items()
            for item in group
            if type(item) is cst.Param
        ]

    def annotation(self, node: cst.Annotation | None) -> ir.Expr | None:
        return None if node is None else self.unquote(self.expression(node.annotation))

    def unquote(self, annotation: ir.Expr) -> ir.Expr:
        if type(annotation) is ir.Constant and type(annotation.value) is str:
            return self.quoted(annotation.value, self.origins[annotation.id - self.first_id])
        if type(annotation) is ir.Binary and annotation.operator == "or":
            annotation.left, annotation.right = self.unquote(annotation.left), self.unquote(annotation.right)
        elif type(annotation) is ir.Subscript and getattr(annotation.value, "name", "") in ("Optional", "Union"):
            annotation.index = self.unquote(annotation.index)
        elif type(annotation) is ir.Display:
            annotation.items = [self.unquote(item) for item in annotation.items]
        return annotation

    def quoted(self, text: str, origin: cst.CSTNode) -> ir.Expr:
        try:
            check_limits(text)
            parsed = cst.parse_expression(f"({text}\n)")
        except (Refused, cst.ParserSyntaxError, cst.CSTValidationError):
            return self.opaque(origin)
        first = len(self.origins)
        annotation = self.unquote(self.expression(parsed))
        self.origins[first:] = [origin] * (len(self.origins) - first)
        return annotation


_LOWER: dict[type, Callable[[ExpressionLowering, Any], ir.Expr]] = {
    cst.Name: ExpressionLowering.name,
    cst.Integer: lambda self, node: self.literal(node, literals.integer(node.value)),
    cst.Float: lambda self, node: ir.Constant(self.id(node), float(node.value)),
    cst.Imaginary: lambda self, node: ir.Imaginary(self.id(node), float(node.value[:-1])),
    cst.Ellipsis: lambda self, node: ir.Dots(self.id(node)),
    cst.SimpleString: lambda self, node: self.literal(node, literals.string(node)),
    cst.ConcatenatedString: ExpressionLowering.string,
    cst.FormattedString: ExpressionLowering.string,
    cst.TemplatedString: lambda self, node: ir.Opaque(self.id(node), self.fields(node.parts)),
    cst.Attribute: ExpressionLowering.attribute,
    cst.Subscript: ExpressionLowering.subscript,
    cst.Index: ExpressionLowering.index,
    cst.Slice: ExpressionLowering.slice,
    cst.StarredElement: ExpressionLowering.starred,
    cst.Call: ExpressionLowering.call,
    cst.BinaryOperation: ExpressionLowering.chain,
    cst.BooleanOperation: ExpressionLowering.chain,
    cst.UnaryOperation: ExpressionLowering.unary,
    cst.Comparison: ExpressionLowering.comparison,
    cst.IfExp: ExpressionLowering.conditional,
    cst.NamedExpr: ExpressionLowering.walrus,
    cst.Yield: ExpressionLowering.yield_,
    cst.Await: lambda self, node: self.expression(node.expression),  # a coroutine is run where it is called
    cst.Tuple: ExpressionLowering.display,
    cst.List: ExpressionLowering.display,
    cst.Set: ExpressionLowering.display,
    cst.Dict: ExpressionLowering.dictionary,
    cst.ListComp: ExpressionLowering.comprehension,
    cst.SetComp: ExpressionLowering.comprehension,
    cst.GeneratorExp: ExpressionLowering.comprehension,
    cst.DictComp: ExpressionLowering.comprehension,
    cst.StarredDictComp: ExpressionLowering.comprehension,
    cst.Lambda: ExpressionLowering.lambda_,
}
