"""Imports, and the globals of a module as seen from outside its top-level code.

An imported module is not run. Each global is worked out when it is first needed, from the one statement that binds
it; one that is bound twice or changed is unknown. A function that is analysed on its own sees its globals so too.
"""

from __future__ import annotations

import builtins
import os
import sys
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from typing import cast

from shapelint.dims import numbered_for
from shapelint.interpreter.contract import Read, Unit
from shapelint.interpreter.domain.containers import Dict, List
from shapelint.interpreter.domain.graph import share
from shapelint.interpreter.domain.heap import UNBOUND, Entity
from shapelint.interpreter.domain.objects import Class, External, Function, Instance, Native, Scope
from shapelint.interpreter.domain.reasons import Cause, Reason, changed, untracked
from shapelint.interpreter.domain.values import Array, Unknown, Value
from shapelint.interpreter.python import attributes, scopes, sequences, statements
from shapelint.interpreter.state.caches import StarImports
from shapelint.interpreter.state.escapes import awaits_filling, escape, forget_changeable
from shapelint.interpreter.state.findings import Findings, Memo
from shapelint.interpreter.state.fuel import GLOBAL, Fuel
from shapelint.interpreter.state.machine import Machine
from shapelint.interpreter.state.path import Path
from shapelint.syntax import ir
from shapelint.syntax.outside import CONTENTS, Reliance

MAX_NESTED_GLOBALS = 100
FEW_STAR_IMPORTS = 10  # for more, it is worth reading all their modules to make a table
_CIRCULAR = Memo(Unknown(untracked("a global that depends on itself")), is_portable=False)
_TOO_DEEP = Memo(Unknown(untracked("a long chain of globals")), is_portable=False)
share((_CIRCULAR.value, _TOO_DEEP.value))


def run_import(m: Machine, node: ir.Import) -> None:
    """Top-level imports, and `import *`, wait until a name is used: most are never needed."""
    scope = m.path.frame.scope
    if node.member == "*":
        for name, old in list(scope.slots.items()):  # but those that are bound already may be bound anew
            if (new := _from_star_import(m, scope.unit, node, name, _is_data(old))) is not UNBOUND:
                scopes.store(m, scope, name, new)
    elif not (scope.kind == "module" and scope.unit.outline.definition(node.name)):
        scopes.store(m, scope, node.name, _imported(m, scope.unit, node))


def _imported(m: Machine, unit: Unit, node: ir.Import) -> Value:
    module = find(m, unit, node.module, node.level)
    if node.member is None:
        return module
    if not isinstance(module, Unit):
        return attributes.get(m, module, node.member, node)
    return _submodule(m, unit, node.member) if module is unit else member(m, module, node.member)


def find(m: Machine, unit: Unit, module: str, level: int) -> Value:
    """The module that an import in `unit` names."""
    if unit.is_stub and level:
        return External(m.importer.absolute_name(unit, module, level))
    package = module.partition(".")[0]
    if not level and (package in sys.stdlib_module_names or m.library.hides_source(package)):
        return External(module)
    found = m.importer.resolve(unit, module, level)
    m.findings.log += m.importer.take_reads()
    return found or (Unknown(Reason(Cause.IMPORT, "." * level + module)) if level else External(module))


def _submodule(m: Machine, package: Unit, name: str) -> Value:
    found = m.importer.submodule(package, name)
    m.findings.log += m.importer.take_reads()
    return found or Unknown(untracked(f"`{name}`, which its module does not define"))


def member(m: Machine, unit: Unit, name: str) -> Value:
    """`module.name`."""
    value = load_global(m, m.caches.lazy_scope(unit), name)
    return _submodule(m, unit, name) if value is UNBOUND or value is _CIRCULAR.value else value


def from_stub(m: Machine, module: str, name: str) -> Value:
    """What a stub says a member of an outside module is; UNBOUND if none does. A modelled library needs none."""
    stub = None if is_known(m, module) else m.importer.stub(module)
    m.findings.log += m.importer.take_reads()
    value = load_global(m, m.caches.lazy_scope(stub), name) if stub else UNBOUND
    return UNBOUND if value is _CIRCULAR.value else value  # as in `from . import name`


def load_global(m: Machine, scope: Scope, name: str) -> Value:
    """A global that no statement has set; UNBOUND if the module has none of that name."""
    if name in scope.slots:
        return scope.slots[name]
    if scope.kind == "lazy module":
        return cast(Value, recall_global(m, scope, name).value)
    if name in scope.names.bound and not isinstance(scope.unit.outline.definition(name), ir.Import):
        starred = _from_star_imports(m, scope.unit, name)  # the running top level has not come to its statement
        return Unknown(untracked("a variable that is not set here")) if starred is UNBOUND else starred
    return load_global(m, m.caches.lazy_scope(scope.unit), name)


def recall_global(m: Machine, scope: Scope, name: str) -> Memo:
    """The memo of a lazy module's global."""
    memo = scope.memos.get(name)
    if memo is None and m.caches.nested_globals >= MAX_NESTED_GLOBALS:
        memo = _TOO_DEEP
    elif memo is None:
        m.caches.keep(scope.memos, name, _CIRCULAR)
        m.caches.nested_globals += 1
        try:
            memo = m.caches.keep(scope.memos, name, work_out(m, scope, name, partial(_define, m, scope, name)))
        finally:
            m.caches.nested_globals -= 1
    m.findings.log.append(memo)
    return memo


def work_out(m: Machine, scope: Scope, label: str, compute: Callable[[], Value]) -> Memo:
    """Run code of a scope in silence, at no cost to the path that happens to need it and untouched by that path."""
    path, findings = Path(scope, is_running=True), Findings()
    value: Value = Unknown(untracked("the result of code that fails"))
    path.muted = True
    numbering = numbered_for(f"{os.path.basename(scope.unit.path)} {label}") if scope.is_shared else nullcontext()
    with m.apart(path, Fuel(GLOBAL), findings), numbering:
        m.heap.restore_shared()
        value = compute()
    memo = Memo(value, findings.log)
    memo.defined = path.defined
    if scope.is_shared:
        share((value, path.defined))
    return memo


def _define(m: Machine, scope: Scope, name: str) -> Value:
    outline = m.outline(scope.unit, "global", name)
    statement = outline.definition(name) or outline.choice(name)
    if name not in scope.names.bound:
        return _from_star_imports(m, scope.unit, name)
    value: Value = Unknown(changed(f"the global `{name}`"))
    if statement is None or (isinstance(statement, (ir.Assign, ir.If, ir.Try)) and "*" in scope.names.mutated):
        return value
    if outline.is_starred_later(name):
        starred = _from_star_import(m, scope.unit, outline.definitions["*"][-1], name, isinstance(statement, ir.Assign))
        if starred is not UNBOUND:
            return starred
    statements.execute(m, statement)
    defined = scope.slots.get(name, value)
    if isinstance(defined, (External, Unit)):
        return defined
    changes = m.changes_from_outside(Reliance("global", scope.unit.path, name))
    if None in changes or (changes and isinstance(defined, Entity) and defined.is_shared):
        return value
    if isinstance(defined, (Instance, Class)):
        for attribute in sorted(filter(None, changes - {CONTENTS})):
            m.heap.write(defined, attribute, Unknown(changed(f"the attribute `{attribute}`")))
    return as_seen_later(m, defined, scope.unit, is_changed=bool(changes) or name in scope.names.mutated)


def _is_data(value: Value) -> bool:
    return not isinstance(value, (Function, Class, Native, External, Unit))


def forget_variables(m: Machine, scope: Scope) -> None:
    """Code that we cannot see, such as what `exec` runs, may have assigned any of a scope's data."""
    for name, value in list(scope.slots.items()):
        if _is_data(value):
            escape(m, [value])
            m.heap.write(scope, name, Unknown(changed(f"the variable `{name}`")))


def as_seen_later(m: Machine, value: Value, unit: Unit, is_changed: bool) -> Value:
    """A variable's first value, less what other code may have done to it since."""
    if is_changed and isinstance(value, (Array, List, Dict)) and value.is_shared:  # another module's, by a new name
        return Unknown(changed("a global"))
    if isinstance(value, Array) and is_changed:
        value.forget_contents(m.heap)
        if "shape" in m.outline(unit, "attributes").tree.assigned_attributes:
            return Unknown(changed("the shape of a global"))
    elif isinstance(value, Instance):
        forget_changeable(m, value, unit)
    elif (is_changed and isinstance(value, (List, Dict, tuple))) or awaits_filling(value):
        escape(m, [value])
    return value


def _from_star_imports(m: Machine, unit: Unit, name: str, seen: tuple[Unit, ...] = ()) -> Value:
    for statement in reversed(_star_imports_for(m, unit, name)) if unit not in seen else ():
        value = _from_star_import(m, unit, statement, name, not hasattr(builtins, name), seen)
        if value is not UNBOUND:
            return value
    return UNBOUND


def _star_imports_for(m: Machine, unit: Unit, name: str) -> list[ir.Stmt]:
    """A module's `import *` statements in order, less some that cannot bind a name."""
    statements = m.outline(unit, "global", name).definitions.get("*", [])
    if len(statements) <= FEW_STAR_IMPORTS:
        return statements
    if unit not in m.caches.star_imports:
        m.caches.star_imports[unit] = _tabulate(m, unit, statements)
    table = m.caches.star_imports[unit]
    m.findings.log.append(Read(unit.path, "stars", name))
    return sorted([*table.by_name.get(name, ()), *table.for_any_name], key=lambda statement: statement.id)


def _tabulate(m: Machine, unit: Unit, statements: list[ir.Stmt]) -> StarImports:
    table, findings = StarImports({}, [], []), Findings()
    with m.apart(findings=findings):
        for statement in statements:
            assert isinstance(statement, ir.Import)
            module = find(m, unit, statement.module, statement.level)
            names = m.outline(module, "starred").starred if isinstance(module, Unit) else None
            if names is None:
                table.for_any_name.append(statement)
            for name in names or ():
                table.by_name.setdefault(name, []).append(statement)
    table.reads.extend(event for event in findings.events() if type(event) is Read)
    return table


def _from_star_import(
    m: Machine, unit: Unit, statement: ir.Stmt, name: str, is_likely: bool, seen: tuple[Unit, ...] = ()
) -> Value:
    """What one `import *` binds a name to. With `is_likely`, a module that we cannot see into is taken to have it."""
    assert isinstance(statement, ir.Import)
    module = find(m, unit, statement.module, statement.level)
    if name.startswith("_"):
        return UNBOUND
    if isinstance(module, Unit):
        listed = sequences.known_items(load_global(m, m.caches.lazy_scope(module), "__all__"))
        if listed is not None and all(isinstance(each, str) for each in listed):
            return member(m, module, name) if name in listed else UNBOUND
        if name in m.outline(module, "global", name).tree.names.bound:
            return member(m, module, name)
        return _from_star_imports(m, module, name, (*seen, unit))
    if isinstance(module, External) and (described := from_stub(m, module.name, name)) is not UNBOUND:
        return described
    if isinstance(module, External) and m.library.defines(f"{module.name}.{name}"):
        return attributes.get(m, module, name, statement)
    is_opaque = not unit.is_stub and not (isinstance(module, External) and is_known(m, module.name))
    return Unknown(untracked("a name from `import *`")) if is_likely and is_opaque else UNBOUND


def is_known(m: Machine, module: str) -> bool:
    """Whether a module is Python's own, or one with models."""
    package = module.partition(".")[0]
    return package in sys.stdlib_module_names or m.library.covers(package)
