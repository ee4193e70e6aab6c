"""What code outside a module can learn of it without running it.

An analysis records which questions it asked. Its result holds through any edit that leaves their answers the same.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import Literal, TypeAlias

from msgspec import Struct
from msgspec.structs import astuple, replace

from shapelint.syntax import ir
from shapelint.syntax.walking import last_name, walk

# A class as a "global" is without the bodies of its methods, each of which is a "method".
_AboutName: TypeAlias = Literal["global", "method", "registered", "starred", "mentions", "calls", "decorated"]
Topic: TypeAlias = _AboutName | Literal["attributes", "imports", "subclasses", "all"]

EMPTY_MODULE = ir.Module([], ir.Names({}, set(), {}), frozenset(), set(), set())


class Outline:
    """One module's globals, imports and subclasses, each worked out when it is first asked for."""

    def __init__(self, tree: ir.Module) -> None:
        self.tree = tree
        self._calls: dict[str, list[tuple[ir.Call, bool]]] = {}

    @cached_property
    def definitions(self) -> dict[str, list[ir.Stmt]]:
        """The statements that bind each global. Those that import every name are under "*"."""
        found: dict[str, list[ir.Stmt]] = {}
        for statement in top_level(self.tree.body):
            for name in bound_names(statement):
                found.setdefault(name, []).append(statement)
        return found

    def definition(self, name: str) -> ir.Stmt | None:
        """The one statement that says what a global is, if there is such a one."""
        found = self.definitions.get(name, [])
        if not found or len(found) != self.tree.names.bound.get(name):
            return None
        if all(map(_is_overload, found[:-1])):
            return found[-1]
        # `import a.b` beside `import a.c`, or an optional import with `name = None` to fall back on.
        imports = {(s.module, s.level, s.member): s for s in found if isinstance(s, ir.Import)}
        if len(imports) == 1 and all(isinstance(s, ir.Import) or _assigns_none(s) for s in found):
            return imports.popitem()[1]
        return None

    def choice(self, name: str) -> ir.Stmt | None:
        """The top-level `if` or `try` that holds every binding of a global which has several."""
        found = self.definitions.get(name, [])
        if len(found) < 2 or len(found) != self.tree.names.bound.get(name):
            return None
        compound = (each for each in self.tree.body if isinstance(each, (ir.If, ir.Try)))
        return next((each for each in compound if set(found) <= set(top_level([each]))), None)

    def methods(self, name: str) -> list[ir.FunctionDef]:
        """The functions that stand directly in the body of a class of that name."""
        classes = [each for each in self.definitions.get(name, ()) if isinstance(each, ir.ClassDef)]
        return [each for cls in classes for each in cls.body if isinstance(each, ir.FunctionDef)]

    @cached_property
    def starred(self) -> set[str] | None:
        """The most that an `import *` can take from the module, if its own text tells."""
        names = set(self.tree.names.bound)
        if "*" in self.definitions:
            return None
        match self.definition("__all__"):
            case ir.Assign(targets=[ir.Name()], value=ir.Display(items=items)):
                listed = [each.value for each in items if isinstance(each, ir.Constant) and isinstance(each.value, str)]
                return names.union(listed) if len(listed) == len(items) else None
        return None if "__all__" in names else names

    @cached_property
    def data(self) -> set[str]:
        """The globals that an assignment binds last."""
        return {name for name, bound in self.definitions.items() if isinstance(bound[-1], ir.Assign)}

    @cached_property
    def switched(self) -> set[str]:
        """The names that it uses only behind tests of its data."""
        nodes = list(walk(self.tree.body, into_scopes=True))
        behind: set[ir.Node] = set()
        for test in nodes:
            if not isinstance(test, (ir.If, ir.Conditional)) or test in behind:
                continue
            if not self.data.isdisjoint(map(last_name, walk(test.test))):
                behind.update(walk([test.then, test.otherwise], into_scopes=True))
        names = [each for each in nodes if isinstance(each, ir.Name)]
        return {each.name for each in names} - {each.name for each in names if each not in behind}

    @cached_property
    def outside_calls(self) -> dict[int, str]:
        return dict(self.tree.outside_calls)

    @cached_property
    def words(self) -> set[object]:
        """The names, attributes and constants that it mentions anywhere."""
        nodes = walk(self.tree.body, into_scopes=True)
        return {each.value if isinstance(each, ir.Constant) else getattr(each, "name", None) for each in nodes}

    def calls(self, prefix: str) -> list[tuple[ir.Call, bool]]:
        """The calls of outside names that start with a prefix, each with whether it is a top-level statement."""
        if prefix not in self._calls:
            ids = {node for node, name in self.tree.outside_calls if name.startswith(prefix)}
            nodes = walk(self.tree.body, into_scopes=True) if ids else ()
            outer = {getattr(each, "value", None) for each in top_level(self.tree.body)} if ids else ()
            self._calls[prefix] = [(each, each in outer) for each in nodes if type(each) is ir.Call and each.id in ids]
        return self._calls[prefix]

    def registered(self, name: str) -> list[tuple[ir.FunctionDef, ir.Expr]]:
        """The functions under `@name.register`, each with that decorator."""
        functions = [each for each in top_level(self.tree.body) if isinstance(each, ir.FunctionDef)]
        found = []
        for function, decorator in ((each, decorator) for each in functions for decorator in each.decorators):
            match decorator.function if isinstance(decorator, ir.Call) else decorator:
                case ir.Attribute(value=ir.Name(name=owner), name="register") if owner == name:
                    found.append((function, decorator))
        return found

    def registrations(self, name: str) -> int:
        """How often it mentions `name.register`, as a decorator or not."""
        return self._registrations[name]

    @cached_property
    def _registrations(self) -> Counter[str]:
        attributes = (each for each in walk(self.tree.body, into_scopes=True) if isinstance(each, ir.Attribute))
        return Counter(last_name(each.value) for each in attributes if each.name == "register")

    def decorated_with(self, keyword: str) -> dict[str, object]:
        """The functions whose decorator is given a constant by some keyword, each with that constant."""
        return self._decorator_keywords.get(keyword, {})

    @cached_property
    def _decorator_keywords(self) -> dict[str | None, dict[str, object]]:
        found: dict[str | None, dict[str, object]] = {}
        for function in (each for each in top_level(self.tree.body) if isinstance(each, ir.FunctionDef)):
            for call in (each for each in function.decorators if isinstance(each, ir.Call)):
                for keyword, value in call.keywords:
                    if isinstance(value, ir.Constant):
                        found.setdefault(keyword, {})[function.name] = value.value
        return found

    def is_starred_later(self, name: str) -> bool:
        """Whether an `import *` follows the statement that binds a global."""
        ours, stars = self.definitions.get(name), self.definitions.get("*")
        return bool(ours and stars and stars[-1].id > ours[-1].id)

    @cached_property
    def imports(self) -> frozenset[str]:
        """The absolute modules that the top level imports; `from a import b` gives "a" and "a.b"."""
        statements = [each for each in top_level(self.tree.body) if isinstance(each, ir.Import) and not each.level]
        packages = {each.module.partition(".")[0] for each in statements}
        return frozenset(name for name in self.tree.imports if name.partition(".")[0] in packages)

    @cached_property
    def overridden(self) -> set[tuple[str, str]]:
        """The members and attributes that its classes define anew, each with the name of an ancestor."""
        ancestors: dict[str, set[str]] = {}
        found: set[tuple[str, str]] = set()
        for cls in top_level(self.tree.body):
            if isinstance(cls, ir.ClassDef):
                bases = {base.name for base in cls.bases if isinstance(base, ir.Name)}
                ancestors[cls.name] = bases.union(*(ancestors.get(base, ()) for base in bases))
                found.update((base, name) for name in members_of(cls) for base in ancestors[cls.name])
        return found

    def agrees_with(self, other: Outline, topic: Topic, name: str) -> bool:
        """Whether two versions of a module answer a question alike, wherever their code lies."""
        return _alike(self._answer(topic, name), other._answer(topic, name))

    def _answer(self, topic: Topic, name: str) -> object:
        tree = self.tree
        match topic:
            case "global":
                return (
                    [_without_methods_code(each) for each in self.definitions.get(name, ())],
                    self.definitions.get("*"),
                    tree.names.bound.get(name),
                    tree.names.mutated & {name, "*"},
                    self.is_starred_later(name),
                    self.choice(name),
                )
            case "method":
                cls, _, method = name.partition(".")
                return [each for each in self.methods(cls) if each.name == method]
            case "mentions":
                return name in self.words
            case "starred":
                return self.starred is None or name in self.starred
            case "registered":
                return self.registered(name), self.registrations(name)
            case "calls":
                return self.calls(name)
            case "attributes":
                return tree.assigned_attributes, tree.mutated_attributes
            case "imports":
                return self.imports
            case "subclasses":
                return self.overridden
            case "decorated":
                return self.decorated_with(name)
            case "all":
                return tree.body


def top_level(body: list[ir.Stmt]) -> Iterator[ir.Stmt]:
    """The statements of one scope, with those inside its compound statements."""
    stack = body[::-1]
    while stack:
        statement = stack.pop()
        yield statement
        if isinstance(statement, ir.If):
            stack += reversed([*statement.then, *statement.otherwise])
        elif isinstance(statement, ir.Try):
            handled = [inner for handler in statement.handlers for inner in handler.body]
            stack += reversed([*statement.body, *handled, *statement.otherwise, *statement.final])
        elif isinstance(statement, (ir.With, ir.For, ir.While, ir.Cell)):
            stack += reversed(statement.body)


def bound_names(statement: ir.Stmt) -> Iterator[str]:
    """The names that a definition, an import or a plain assignment binds."""
    if isinstance(statement, (ir.FunctionDef, ir.ClassDef)):
        yield statement.name
    elif isinstance(statement, ir.Import):
        yield "*" if statement.member == "*" else statement.name
    elif isinstance(statement, ir.Assign) and statement.value:
        yield from target_names(*statement.targets)


def target_names(*targets: ir.Expr) -> Iterator[str]:
    """The plain names that some targets bind."""
    for target in reversed(targets):
        if isinstance(target, ir.Name):
            yield target.name
        elif isinstance(target, ir.Display):
            yield from target_names(*(item.value if isinstance(item, ir.Starred) else item for item in target.items))


def members_of(cls: ir.ClassDef) -> Iterator[str]:
    """The names that a class's body binds, and the attributes that its constructor sets."""
    yield from cls.names.bound
    for method in cls.body:
        if isinstance(method, ir.FunctionDef) and method.name == "__init__":
            for statement in top_level(method.body):
                targets = statement.targets if isinstance(statement, ir.Assign) else ()
                yield from (target.name for target in targets if isinstance(target, ir.Attribute))


def _without_methods_code(statement: ir.Stmt) -> ir.Stmt:
    if not isinstance(statement, ir.ClassDef):
        return statement
    return replace(
        statement, body=[_head(each) if isinstance(each, ir.FunctionDef) else each for each in statement.body]
    )


def _head(function: ir.FunctionDef) -> ir.FunctionDef:
    """What matters of a function that is not run: its signature, and what it might change."""
    names = function.names
    bound = {name: 1 for name in names.mutated if name in names.bound}
    return replace(function, body=[], names=replace(names, bound=bound))


def _is_overload(statement: ir.Stmt) -> bool:
    return any(getattr(decorator, "name", None) == "overload" for decorator in getattr(statement, "decorators", ()))


def _assigns_none(statement: ir.Stmt) -> bool:
    value = statement.value if isinstance(statement, ir.Assign) else None
    return isinstance(value, ir.Constant) and value.value is None


def _alike(first: object, second: object) -> bool:
    """Equality that leaves out the ids of nodes, which any edit above them changes."""
    pending = [(first, second)]
    while pending:
        a, b = pending.pop()
        if type(a) is not type(b):
            return False
        if isinstance(a, Struct) and isinstance(b, Struct):
            a, b = (astuple(each)[isinstance(each, ir.Node) :] for each in (a, b))
        if isinstance(a, (list, tuple)) and isinstance(b, (list, tuple)) and len(a) == len(b):
            pending += zip(a, b, strict=True)
        elif a != b:
            return False
    return True
