"""Noticing that a file has changed."""

from __future__ import annotations

import os
from collections.abc import Iterable


def stamps(files: Iterable[str]) -> dict[str, tuple[int, int] | None]:
    """Each file's time and size, or None if it does not exist."""
    found = {file: os.stat(file) if os.path.exists(file) else None for file in files}
    return {file: stat and (stat.st_mtime_ns, stat.st_size) for file, stat in found.items()}
