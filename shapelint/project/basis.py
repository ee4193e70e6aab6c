"""What a result rests on, and whether it still holds."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple, cast

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from shapelint.project.disk import DATA, PROBE, UNSAVED, Disk, Reads, digest

if TYPE_CHECKING:
    from shapelint.interpreter.contract import Read
    from shapelint.project.stores import Trees
    from shapelint.syntax.outline import Outline, Topic


class Basis(Struct, array_like=True):
    """The answers of the file system, and for the files of which only parts matter, what was asked of them."""

    answers: Reads
    questions: msgspec.Raw  # by path, lines of a topic and a name; they are decoded only if a file has changed
    # What the `import *` of a large package rest on is stored once for all results. By its key, the names looked up.
    stars: dict[str, list[str]] = {}

    @classmethod
    def of(cls, reads: Iterable[Read], whole: set[str], disk: Disk, keys: Mapping[str, str]) -> Basis:
        """`keys` has the stored basis of each file whose "stars" were read. Raises UnicodeError for a bad path."""
        probes, questions, stars = set(), defaultdict[str, list[str]](list), defaultdict[str, list[str]](list)
        for path, topic, name in map(msgspec.structs.astuple, reads):
            if topic in ("probe", "data"):
                probes.add((PROBE if topic == "probe" else DATA) + path)
            elif topic == "stars":
                stars[keys[path]].append(name)
            elif path not in whole:
                questions[path].append(f"{topic} {name}")
        answers = {each: disk[each] for each in sorted({*whole, *probes, *questions})}
        return cls(answers, _encoded(questions), dict(stars))

    @classmethod
    def union(cls, bases: Sequence[Basis]) -> Basis:
        """One that holds while all of these do. It leaves out what they read of unsaved text."""
        answers: Reads = {}
        whole: set[str] = set()
        asked, stars = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set)
        for basis in bases:
            own = basis.asked()
            answers |= {each: answer for each, answer in basis.answers.items() if UNSAVED not in answer}
            whole |= basis.answers.keys() - own.keys()
            for path, lines in own.items():
                asked[path].add(lines)
            for key, names in basis.stars.items():
                stars[key].update(names)
        questions = {path: set("\n".join(asked[path]).split("\n")) for path in answers.keys() - whole}
        return cls(answers, _encoded(questions), {key: sorted(names) for key, names in stars.items()})

    def asked(self) -> dict[str, str]:
        return msgspec.msgpack.decode(self.questions, type=dict[str, str])

    def store(self, trees: Trees) -> str:
        """Put it among the trees, which all processes share, and give its key."""
        encoded = msgspec.msgpack.encode(self)
        key = f"basis {UNSAVED * any(UNSAVED in answer for answer in self.answers.values())}{digest(encoded)}"
        trees.put(key, encoded)
        return key


def _encoded(questions: Mapping[str, Iterable[str]]) -> msgspec.Raw:
    return msgspec.Raw(msgspec.msgpack.encode({path: "\n".join(asked) for path, asked in questions.items()}))


class _Edit(NamedTuple):
    """A file that has changed, its digest before that, and what was asked of it."""

    path: str
    old: str
    asked: list[str]


class Review:
    """Judges old results against the files as they are now."""

    def __init__(self, disk: Disk, trees: Trees, outline: Callable[[str, str, bool], Outline | None]) -> None:
        """`outline` takes a path, the digest of one version of it, and whether its tree keeps documentation."""
        self._disk = disk
        self._trees = trees
        self._renewed_stars = cache(self._renew_stars)
        self._outline = cache(outline)
        self._is_unchanged = cache(self._compare)

    def renewed(self, basis: Basis, documentation: bool) -> Basis | None:
        """The basis with today's digests, which is itself if they are the same; None if the result may differ."""
        edited, stars = self._edited(basis), {}
        if edited is None:
            return None
        doubts = list(edited)
        for key, names in basis.stars.items():
            if (renewed := self._renewed_stars(key)) is None:
                return None
            key, modules = renewed
            stars[key] = names
            doubts += [_Edit(path, old, [f"starred {name}" for name in names]) for path, old, _ in modules]
        if not all(self._is_unchanged(path, old, documentation, each) for path, old, asked in doubts for each in asked):
            return None
        return replace(self._after(basis, edited), stars=stars) if doubts else basis

    def _edited(self, basis: Basis) -> list[_Edit] | None:
        """None if something has changed that matters as a whole."""
        if self._disk.agrees_with(basis.answers):
            return []
        asked, disk = basis.asked(), self._disk
        edited = [(path, old) for path, old in basis.answers.items() if disk[path] != old]
        if any(path not in asked for path, _ in edited):
            return None
        return [_Edit(path, old, asked[path].split("\n")) for path, old in edited]

    def _after(self, basis: Basis, edited: list[_Edit]) -> Basis:
        return replace(basis, answers=basis.answers | {each.path: self._disk[each.path] for each in edited})

    def _renew_stars(self, key: str) -> tuple[str, list[_Edit]] | None:
        """The key of a stored basis with today's digests, and the modules that each of its users must look at."""
        encoded = self._trees.get(key)
        basis = msgspec.msgpack.decode(encoded, type=Basis) if encoded else None
        if basis is None or (edited := self._edited(basis)) is None:
            return None
        return self._after(basis, edited).store(self._trees) if edited else key, edited

    def _compare(self, path: str, old: str, documentation: bool, question: str) -> bool:
        before = self._outline(path, old, documentation)
        after = before and self._outline(path, self._disk[path], documentation)
        topic, _, name = question.partition(" ")
        return bool(before and after and (topic == "module" or before.agrees_with(after, cast("Topic", topic), name)))
