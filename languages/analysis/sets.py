"""Sets that can be merged, each known by one of its members."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Generic, TypeVar

T = TypeVar("T", bound=Hashable)


class DisjointSets(Generic[T]):
    def __init__(self) -> None:
        self.parent: dict[T, T] = {}

    def find(self, member: T) -> T:
        parent = self.parent
        while member in parent:
            above = parent[member]
            parent[member] = parent.get(above, above)  # Shortens the path for next time.
            member = above
        return member

    def merge(self, keeper: T, other: T) -> None:
        """The merged set is known by the member that `keeper`'s was."""
        keeper, other = self.find(keeper), self.find(other)
        if keeper != other:
            self.parent[other] = keeper
