"""The cache folder: signed entries of msgpack data.

A pull request can commit anything there. So an entry counts only if it is signed with a key that lives in the user's
home, and no link in the folder is ever followed.
"""

from __future__ import annotations

import contextlib
import hashlib
import hmac
import os
import re
import stat
import sys
from importlib.util import find_spec

from shapelint.project.disk import digest

MAX_CACHE_BYTES = 256_000_000
_BLOCK_BYTES = 4096  # what the smallest file takes on disk
_KEY_BYTES = _SIGNATURE_BYTES = 32
_OWN_FILE = re.compile(r"[0-9a-f]{32}\.entry(\.[0-9a-f]{16}\.tmp)?")
_MARKERS = {".gitignore": b"*\n", "CACHEDIR.TAG": b"Signature: 8a477f597d28d172789f06886806bc55\n"}


class Cache:
    """Any failure to read is a miss, and any failure to write is ignored."""

    def __init__(self, folder: str, key: bytes) -> None:
        self._folder = folder
        self._key = key
        self._version = version()
        self._has_grown = False

    @classmethod
    def open(cls, folder: str) -> Cache | None:
        """None if the folder cannot be used safely."""
        folder = os.path.abspath(folder)
        try:
            if _is_behind_link(folder):
                return None
            key = _user_key()
            if not os.path.isdir(folder):
                os.makedirs(folder, exist_ok=True)
                for name, content in _MARKERS.items():
                    _write(os.path.join(folder, name), content)
        except (OSError, RuntimeError):  # platformdirs raises the second for a user with no home
            return None
        return cls(folder, key)

    def get(self, name: str) -> bytes | None:
        file_name = self._file_name(name)
        data = _read(os.path.join(self._folder, file_name))
        signature, payload = data[:_SIGNATURE_BYTES], data[_SIGNATURE_BYTES:]
        return payload if hmac.compare_digest(signature, self._sign(file_name, payload)) else None

    def put(self, name: str, payload: bytes) -> None:
        file_name = self._file_name(name)
        self._has_grown = True
        with contextlib.suppress(OSError):
            _write(os.path.join(self._folder, file_name), self._sign(file_name, payload) + payload)

    def prune(self) -> None:
        """Delete the oldest entries that do not fit in `MAX_CACHE_BYTES`."""
        if not self._has_grown:
            return
        self._has_grown = False
        with contextlib.suppress(OSError), os.scandir(self._folder) as listing:
            files = [(f.stat(follow_symlinks=False), f.path) for f in listing if _OWN_FILE.fullmatch(f.name)]
            total = 0
            for status, path in sorted(files, key=lambda file: -file[0].st_mtime):
                total += max(status.st_size, _BLOCK_BYTES)
                if total > MAX_CACHE_BYTES:
                    with contextlib.suppress(OSError):
                        os.unlink(path)

    def _file_name(self, name: str) -> str:
        return digest(os.fsencode(self._version + name)) + ".entry"

    def _sign(self, file_name: str, payload: bytes) -> bytes:
        signer = hmac.new(self._key, file_name.encode(), "sha256")
        signer.update(payload)
        return signer.digest()


def version() -> str:
    """Changes with shapelint's own source and rules, with Python, and with the installed libcst."""
    hasher = hashlib.sha256(sys.version.encode())
    libcst = find_spec("libcst")
    if libcst and libcst.origin:
        hasher.update(_read(os.path.join(os.path.dirname(libcst.origin), "_version.py")))
    for package in ("shapelint", "shapelint.rules"):
        spec = find_spec(package)
        for root in (spec and spec.submodule_search_locations) or ():
            for folder, subfolders, names in os.walk(root):
                subfolders[:] = sorted(set(subfolders) - {"__pycache__", "pages", "rules"})
                for name in sorted(names):
                    with contextlib.suppress(OSError), open(os.path.join(folder, name), "rb", buffering=0) as file:
                        hasher.update(os.fsencode(name) + file.readall())
    return hasher.hexdigest()


def _is_behind_link(folder: str) -> bool:
    """Whether the folder is a link, or the way down to it from the working directory passes one."""
    working_directory = os.path.join(os.getcwd(), "")
    while not os.path.islink(folder):
        folder = os.path.dirname(folder)
        if not folder.startswith(working_directory) or folder == working_directory:
            return False
    return True


def _user_key() -> bytes:
    from platformdirs import user_cache_dir

    path = os.path.join(user_cache_dir("shapelint", appauthor=False), "key")
    if not os.path.isabs(path):
        raise FileNotFoundError("there is no home folder to keep the key in")
    key = _read(path)
    if len(key) != _KEY_BYTES:
        key = os.urandom(_KEY_BYTES)
        os.makedirs(os.path.dirname(path), exist_ok=True)
        _write(path, key, mode=0o600)
    return key


def _read(path: str) -> bytes:
    """Nothing, unless the path is a plain file of a sane size."""
    with contextlib.suppress(OSError):
        status = os.lstat(path)
        if stat.S_ISREG(status.st_mode) and status.st_size <= MAX_CACHE_BYTES:
            with open(path, "rb", buffering=0) as file:
                return file.readall()
    return b""


def _write(path: str, data: bytes, mode: int = 0o666) -> None:
    """Readers see the old content or the new. A link at `path` is replaced, not followed."""
    temporary = f"{path}.{os.urandom(8).hex()}.tmp"
    try:
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
        os.replace(temporary, path)
    except BaseException:
        with contextlib.suppress(OSError):
            os.unlink(temporary)
        raise
