"""Turns files into units, parsing only what no process has lowered before."""

from __future__ import annotations

import contextlib
import os
from collections import OrderedDict
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import msgspec

from shapelint.interpreter.contract import Unit
from shapelint.project.disk import UNSAVED
from shapelint.project.sources import Source
from shapelint.project.stores import Trees
from shapelint.report.finding import Location
from shapelint.syntax import ir
from shapelint.syntax.errors import InvalidSource, Refused

if TYPE_CHECKING:
    from shapelint.syntax.parse import Syntaxes

MAX_CHARACTERS_KEPT = 2_000_000  # of the code whose trees a process keeps decoded
MOST_FILES_WITH_SYNTAX = 3  # libcst's tree is many times the size of ours


class Crashed(Refused):
    """The parser broke down. Unlike a refusal, that may not happen again."""


@dataclass(eq=False)
class Module:
    """One version of a file, with its tree."""

    source: Source
    digest: str
    documentation: bool
    unit: Unit
    locations: dict[int, Location] = field(default_factory=dict)


class Modules:
    """The modules that a process has used lately."""

    def __init__(self, trees: Trees) -> None:
        self._trees = trees
        self._decoder = msgspec.msgpack.Decoder(ir.Module)
        self._recent: OrderedDict[tuple[str, str, bool], Module] = OrderedDict()
        self._unsaved: dict[str, tuple[str, str, bool]] = {}  # by path, the key of its latest unsaved version
        self._characters = 0
        self._syntaxes: dict[str, Syntaxes] = {}  # by path, the latest last

    def recent(self, path: str, digest: str, *, documentation: bool) -> Module | None:
        key = path, digest, documentation
        if key not in self._recent:
            return None
        self._recent.move_to_end(key)
        return self._recent[key]

    def stored(self, path: str, digest: str, *, documentation: bool) -> ir.Module | None:
        """The tree that some process has made of one version of a file."""
        if encoded := self._trees.get(_tree_key(path, digest, documentation)):
            with contextlib.suppress(RecursionError):
                return self._decoder.decode(encoded)
        return None

    def load(self, source: Source, digest: str, *, documentation: bool, keeps_syntax: bool) -> Module:
        """A file, given the digest of its bytes. Raises InvalidSource or Refused.

        Its syntax is worth keeping if it is being edited, or if many places in it will be asked for.
        """
        if tree := self.stored(source.path, digest, documentation=documentation):
            return self._keep(Module(source, digest, documentation, Unit(source.path, tree)))
        encoded = b""
        try:
            tree = _lower(source.code, documentation, self._syntaxes_of(source.path) if keeps_syntax else None)
            with contextlib.suppress(RecursionError):  # msgspec cannot follow the longest chains
                encoded = msgspec.msgpack.encode(tree)
        finally:
            self._trees.put(_tree_key(source.path, digest, documentation), encoded)
        return self._keep(Module(source, digest, documentation, Unit(source.path, tree)))

    def locate(self, module: Module, ids: set[int]) -> dict[int, Location]:
        if missing := ids - module.locations.keys():
            from shapelint.syntax.positions import locate

            source, kept = module.source, self._syntaxes_of(module.source.path)
            spans = locate(source.code, module.unit.tree, missing, documentation=module.documentation, kept=kept)
            module.locations |= {node: source.location(*span) for node, span in spans.items()}
        return {node: module.locations[node] for node in ids}

    def _syntaxes_of(self, path: str) -> Syntaxes:
        kept = self._syntaxes[path] = self._syntaxes.pop(path, {})
        if len(self._syntaxes) > MOST_FILES_WITH_SYNTAX:
            del self._syntaxes[next(iter(self._syntaxes))]
        return kept

    def _keep(self, module: Module) -> Module:
        key = module.source.path, module.digest, module.documentation
        outdated = key
        if UNSAVED in module.digest:  # each keystroke makes one
            outdated, self._unsaved[module.source.path] = self._unsaved.get(module.source.path, key), key
        for each in {key, outdated} & self._recent.keys():
            self._characters -= len(self._recent.pop(each).source.code)
        self._recent[key] = module
        self._characters += len(module.source.code)
        while self._characters > MAX_CHARACTERS_KEPT:
            self._characters -= len(self._recent.popitem(last=False)[1].source.code)
        return module


def _tree_key(path: str, digest: str, documentation: bool) -> str:
    return f"tree {digest} {documentation} {os.path.splitext(path)[1].lower()}"


def _lower(code: str, documentation: bool, kept: Syntaxes | None) -> ir.Module:
    from shapelint.syntax.parse import parse

    try:
        return parse(code, documentation=documentation, kept=kept)
    except (InvalidSource, Refused):
        raise
    except RecursionError:
        raise Refused("it is nested too deeply") from None
    except BaseException as error:  # a panic of the native parser is not an Exception
        raise Crashed(f"the parser failed on it: {error!r}") from None
