"""Lowers libcst's statements to the IR. Each method appends what it makes to the block that is being built."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import Any, Literal

import libcst as cst

from shapelint.syntax import ir
from shapelint.syntax.comments import MARKER, directive_text
from shapelint.syntax.expressions import BINARY_OPERATORS, ExpressionLowering
from shapelint.syntax.literals import identifier
from shapelint.syntax.patterns import lower_match
from shapelint.syntax.scopes import CONSTRUCTORS, Scope

Block = list[ir.Stmt]

_MAY_GIVE_A_SHAPE = re.compile(r"shape[^\n(\[]{0,12}[(\[]\w|#[^\n(\[]{0,12}[(\[]\w+, ?\w", re.I)


class Lowering(ExpressionLowering):
    def __init__(self, *, documentation: bool) -> None:
        super().__init__()
        self.documentation = documentation
        self.has_directives = False
        self.imports: set[str] = set()
        self.header: Sequence[cst.EmptyLine] = ()

    def piece(self, text: str, node: cst.Module) -> Block:
        """The next part of a file. It gets as many ids, in the same order, whatever came before it."""
        self.first_id += len(self.origins)
        self.origins, self.has_directives = [], MARKER in text
        self.header = node.header  # libcst keeps the comments above the first statement apart from it
        return self.statements(node.body)

    def module(self, body: Block, pieces: list[tuple[int, int]]) -> ir.Module:
        scope = self.scope
        return ir.Module(
            body,
            scope.names,
            frozenset(self.imports),
            scope.assigned_attributes,
            scope.mutated_attributes,
            self.outside_calls,
            pieces,
        )

    def statements(self, nodes: Sequence[Any]) -> Block:
        out: Block = []
        for node in nodes:
            if self.has_directives and type(node) is not cst.FunctionDef:
                out += self.directives(node)
            _LOWER[type(node)](self, node, out)
        return out

    def block(self, node: cst.BaseSuite) -> Block:
        return self.statements(node.body if type(node) is cst.IndentedBlock else [node])

    def clause(self, node: cst.Else | cst.Finally | None) -> Block:
        return [] if node is None else self.block(node.body)

    def directives(self, node: cst.CSTNode) -> list[ir.Directive]:
        lines = [*self.header, *getattr(node, "leading_lines", ())]
        self.header = ()
        if isinstance(node, cst.FunctionDef | cst.ClassDef):
            lines += [line for decorator in node.decorators for line in decorator.leading_lines]
            lines += node.lines_after_decorators
        return [
            ir.Directive(self.id(line.comment), text)
            for line in lines
            if line.comment and (text := directive_text(line.comment.value)) is not None
        ]

    def target(self, node: cst.BaseExpression, times: int = 1) -> ir.Expr:
        target = self.expression(node)
        self.scope.store(target, times)
        return target

    # Simple statements

    def line(self, node: cst.SimpleStatementLine | cst.SimpleStatementSuite, out: Block) -> None:
        start = len(out)
        for statement in node.body:
            _LOWER[type(statement)](self, statement, out)
        if (comment := node.trailing_whitespace.comment) and len(out) > start:
            last = out[-1]
            if type(last) is ir.Assign and (self.documentation or _MAY_GIVE_A_SHAPE.search(comment.value)):
                last.comment = ir.Constant(self.id(comment), comment.value)

    def evaluate(self, node: cst.Expr, out: Block) -> None:
        if type(node.value) is not cst.SimpleString:
            value = self.expression(node.value)
            if type(value) is not ir.Constant and type(value) is not ir.Dots:
                out.append(ir.Evaluate(self.id(node), value))

    def assign(self, node: cst.Assign, out: Block) -> None:
        targets = [self.target(item.target) for item in node.targets]
        out.append(ir.Assign(self.id(node), targets, self.expression(node.value), None, None))

    def annotated_assign(self, node: cst.AnnAssign, out: Block) -> None:
        target = self.target(node.target, 0 if node.value is None else 1)
        value = self.optional(node.value)
        out.append(ir.Assign(self.id(node), [target], value, self.annotation(node.annotation), None))

    def type_alias(self, node: cst.TypeAlias, out: Block) -> None:
        out.append(ir.Assign(self.id(node), [self.target(node.name)], self.expression(node.value), None, None))

    def augmented_assign(self, node: cst.AugAssign, out: Block) -> None:
        target = self.target(node.target, 2)
        if type(target) is ir.Name:
            self.scope.mutate(target)
        operator = BINARY_OPERATORS[type(node.operator)]
        out.append(ir.AugmentedAssign(self.id(node), operator, target, self.expression(node.value)))

    def delete(self, node: cst.Del, out: Block) -> None:
        out.append(ir.Delete(self.id(node), _flatten(self.target(node.target, 2))))

    def declare(self, node: cst.Global | cst.Nonlocal, out: Block) -> None:
        for item in node.names:
            self.scope.declare(identifier(item.name), "global" if type(node) is cst.Global else "nonlocal")

    def import_(self, node: cst.Import, out: Block) -> None:
        for alias in node.names:
            module = _dotted(alias.name)
            top = module.partition(".")[0]
            self.imports |= {top, module}
            name = _dotted(alias.asname.name) if alias.asname else top
            self.scope.bind(name)
            self.imported[name] = module if alias.asname else top
            out.append(ir.Import(self.id(alias), module if alias.asname else top, 0, None, name))

    def import_from(self, node: cst.ImportFrom, out: Block) -> None:
        module, level = _dotted(node.module) if node.module else "", len(node.relative)
        if not level:
            self.imports.add(module)
        if isinstance(node.names, cst.ImportStar):
            out.append(ir.Import(self.id(node), module, level, "*", "*"))
            return
        for alias in node.names:
            member = _dotted(alias.name)
            name = _dotted(alias.asname.name) if alias.asname else member
            if not level:
                self.imports.add(f"{module}.{member}")
                self.imported[name] = f"{module}.{member}"
            self.scope.bind(name)
            out.append(ir.Import(self.id(alias), module, level, member, name))

    # Compound statements. Each points at a part of its header, so that a report does not cover the body.

    def if_(self, node: cst.If, out: Block) -> None:
        link: cst.If | cst.Else | None = node
        while type(link) is cst.If:
            choice = ir.If(self.id(link.test), self.expression(link.test), self.block(link.body), [])
            out.append(choice)
            out, link = choice.otherwise, link.orelse
        if link is not None:
            out += self.block(link.body)

    def for_(self, node: cst.For, out: Block) -> None:
        iterable = self.expression(node.iter)
        self.scope.loops += 1
        target, body = self.target(node.target), self.block(node.body)
        self.scope.loops -= 1
        out.append(ir.For(self.id(node.iter), target, iterable, body, self.clause(node.orelse)))

    def while_(self, node: cst.While, out: Block) -> None:
        self.scope.loops += 1
        test, body = self.expression(node.test), self.block(node.body)
        self.scope.loops -= 1
        out.append(ir.While(self.id(node.test), test, body, self.clause(node.orelse)))

    def try_(self, node: cst.Try | cst.TryStar, out: Block) -> None:
        body = self.block(node.body)
        handlers = []
        for handler in node.handlers:
            name = _dotted(handler.name.name) if handler.name else None
            if name:
                self.scope.bind(name)
            handlers.append(ir.Handler(self.optional(handler.type), name, self.block(handler.body)))
        out.append(ir.Try(self.id(node), body, handlers, self.clause(node.orelse), self.clause(node.finalbody)))

    def with_(self, node: cst.With, out: Block) -> None:
        for item in node.items:
            manager = self.expression(item.item)
            context = ir.With(self.id(item.item), manager, self.target(item.asname.name) if item.asname else None, [])
            out.append(context)
            out = context.body
        out += self.block(node.body)

    def function(self, node: cst.FunctionDef, out: Block) -> None:
        name = identifier(node.name)
        directives = self.directives(node) if self.has_directives else []
        decorators = [self.expression(item.decorator) for item in node.decorators]
        parameters, returns = self.parameters(node.params), self.annotation(node.returns)
        is_constructor = self.scope.is_class and name in CONSTRUCTORS
        self.scope.bind(name)
        scope = self.enter_function(parameters)
        if is_constructor and parameters:
            scope.constructed = parameters[0].name
        doc = self.docstring(node.body)
        body = self.block(node.body)
        self.scope = scope.close()
        kind: Literal["function", "generator"] = "generator" if scope.yields else "function"
        out.append(
            ir.FunctionDef(
                self.id(node.name), name, parameters, returns, body, decorators, directives, scope.names, kind, doc
            )
        )

    def docstring(self, body: cst.BaseSuite) -> ir.Constant | None:
        match body.body[0]:
            case cst.SimpleStatementLine(body=[cst.Expr(value=value), *_]) | cst.Expr(value=value):
                if isinstance(value, cst.SimpleString | cst.ConcatenatedString):
                    if not (self.documentation or _MAY_GIVE_A_SHAPE.search(getattr(value, "value", ""))):
                        return None
                    doc = self.expression(value)
                    return doc if type(doc) is ir.Constant else None
        return None

    def class_(self, node: cst.ClassDef, out: Block) -> None:
        name = identifier(node.name)
        decorators = [self.expression(item.decorator) for item in node.decorators]
        bases, keywords = self.arguments([*node.bases, *node.keywords])
        self.scope.bind(name)
        self.scope = scope = Scope(self.scope, is_class=True)
        body = self.block(node.body)
        self.scope = scope.close()
        out.append(ir.ClassDef(self.id(node.name), name, bases, keywords, body, decorators, scope.names))


def _dotted(node: cst.BaseExpression) -> str:
    if type(node) is cst.Attribute:
        return f"{_dotted(node.value)}.{identifier(node.attr)}"
    return identifier(cst.ensure_type(node, cst.Name))


def _flatten(target: ir.Expr) -> list[ir.Expr]:
    return [leaf for item in target.items for leaf in _flatten(item)] if type(target) is ir.Display else [target]


_LOWER: dict[type, Callable[[Lowering, Any, Block], None]] = {
    cst.SimpleStatementLine: Lowering.line,
    cst.SimpleStatementSuite: Lowering.line,
    cst.Expr: Lowering.evaluate,
    cst.Assign: Lowering.assign,
    cst.AnnAssign: Lowering.annotated_assign,
    cst.TypeAlias: Lowering.type_alias,
    cst.AugAssign: Lowering.augmented_assign,
    cst.Del: Lowering.delete,
    cst.Global: Lowering.declare,
    cst.Nonlocal: Lowering.declare,
    cst.Import: Lowering.import_,
    cst.LazyImport: Lowering.import_,
    cst.ImportFrom: Lowering.import_from,
    cst.LazyImportFrom: Lowering.import_from,
    cst.Pass: lambda self, node, out: None,
    cst.Return: lambda self, node, out: out.append(ir.Return(self.id(node), self.optional(node.value))),
    cst.Raise: lambda self, node, out: out.append(ir.Raise(self.id(node), self.optional(node.exc))),
    cst.Assert: lambda self, node, out: out.append(ir.Assert(self.id(node), self.expression(node.test))),
    cst.Break: lambda self, node, out: out.append(ir.Jump(self.id(node), "break")),
    cst.Continue: lambda self, node, out: out.append(ir.Jump(self.id(node), "continue")),
    cst.If: Lowering.if_,
    cst.For: Lowering.for_,
    cst.While: Lowering.while_,
    cst.Try: Lowering.try_,
    cst.TryStar: Lowering.try_,
    cst.With: Lowering.with_,
    cst.Match: lambda self, node, out: out.extend(lower_match(self, node, self.block)),
    cst.FunctionDef: Lowering.function,
    cst.ClassDef: Lowering.class_,
}
