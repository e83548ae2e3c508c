"""Where a language or a promise is declared, for a child process or a skeleton to import."""

from __future__ import annotations

import sys


def address(declared: object) -> str:
    """Its "module:name": in its own module if it has one, else the shortest below languages/."""
    # A module enters `sys.modules` for good when it is done, so before those that import it.
    found = [
        f"{module}:{name}"
        for module in list(sys.modules)
        if module.startswith("languages.")
        for name, value in vars(sys.modules[module]).items()
        if value is declared
    ]
    own = [each for each in found if each.startswith(f"{declared.__module__}:")]
    return min(own or found, key=lambda each: each.count("."))
