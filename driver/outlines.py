"""What a process that holds a share of a program knows of the other shares.

Before a pass that asks about the whole, the processes swap the headings of their functions. One
that then needs a summary of another's function asks for it, and waits until each of the others has
asked too or is through with a function. They all then swap that summary of all their functions.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cache
from itertools import chain
from operator import attrgetter, is_
from typing import TYPE_CHECKING, Any

from languages.blocks.forms import Data
from languages.kit.forms import forget, remember
from languages.kit.shares import Summary, functions_of, give_way, outline, whole, with_functions

if TYPE_CHECKING:
    from driver.forks import Crew


class Outlines:
    def __init__(self, crew: Crew) -> None:
        self.crew = crew
        self.own: dict[str, Any] = {}  # Our functions, as the others last heard of them.
        self.told: dict[str, set[Summary]] = {}  # What they have heard of each.
        self.outlines: dict[str, Any] = {}  # Their functions.
        self.whole: Any = None
        # By name and summary: the last answer that was sent for any version of a function.
        self.latest: dict[tuple[str, Summary], Any] = {}

    def run(self, work: Callable[[Any], Any], share: Any) -> Any:
        """Every process calls this, each with its own share, to run a pass that asks."""
        if not self.crew.links:
            return work(share)
        remember(share := share.set(), whole, self.whole_of(share))
        remember(share, give_way, self.answer_if_asked)  # type: ignore[arg-type]
        result = work(share)
        while self.swap_summaries(None):
            pass
        return with_data(result, share, self.crew.swap(added_data(share, result)))

    def whole_of(self, share: Any) -> Any:
        own = {function.name: function for function in functions_of(share)}
        changed = [function for name, function in own.items() if function is not self.own.get(name)]
        headings = {
            each.name: None
            if has_heading_of(each, self.own.get(each.name))
            else each.set(blocks=None)
            for each in changed
        }
        self.own = own
        self.told.update({name: set() for name in headings})
        news = self.crew.swap((list(own), headings))
        for rank, (_, theirs) in enumerate(news):
            for name, heading in theirs.items() if rank != self.crew.rank else ():
                self.outlines[name] = outline(heading or self.outlines[name].set(), self.ask)
        functions = [own.get(name) or self.outlines[name] for names, _ in news for name in names]
        last = self.whole  # If it will do, so will what has been worked out about it.
        if not (last and last.data is share.data and are_same(functions_of(last), functions)):
            if last:
                forget(last)
            self.whole = with_functions(share.set(), functions)
        return self.whole

    def ask(self, wanted: Summary) -> None:
        self.swap_summaries(wanted)

    def answer_if_asked(self) -> None:
        if self.crew.is_awaited():
            self.swap_summaries(None)

    def swap_summaries(self, wanted: Summary | None) -> bool:
        """False once nobody wants any."""
        wishes = self.crew.swap_soon(wanted) if wanted else self.crew.swap(None)
        asked = [each for each in dict.fromkeys(wishes) if each]
        for summary in asked:  # Nobody gets through this before every hand is down.
            for rank, (same, new) in enumerate(self.crew.swap(self.news_of(summary))):
                self.latest.update({(name, summary): answer for name, answer in new.items()})
                for name in [*same, *new] if rank != self.crew.rank else ():
                    remember(self.outlines[name], summary, self.latest[name, summary])
        return bool(asked)

    def news_of(self, summary: Summary) -> tuple[list[str], dict[str, Any]]:
        """Of our functions that have changed: those whose summary has not, and the others' anew."""
        same, new = [], {}
        for name, function in self.own.items():
            if summary not in self.told[name]:
                self.told[name].add(summary)
                answer = summary(function)
                if (name, summary) in self.latest and self.latest[name, summary] == answer:
                    same.append(name)
                else:
                    new[name] = answer
        return same, new


def added_data(before: Any, after: Any) -> list[Data]:
    if after.data is before.data:
        return []
    old = {datum.name for datum in before.data}
    return [datum for datum in after.data if datum.name not in old]


def with_data(after: Any, before: Any, additions: list[list[Data]]) -> Any:
    """One share's result, with the data that each share's added to what there was before."""
    if not any(additions):
        return after
    kept = after.data[: len(after.data) - len(added_data(before, after))]
    return after.set(data=[*kept, *merged(chain.from_iterable(additions))])


def has_heading_of(function: Any, other: Any) -> bool:
    kind: type = type(function)
    heading = heading_getter(kind)
    return type(other) is kind and heading(function) == heading(other)


@cache
def heading_getter(form: Any) -> Callable[[Any], Any]:
    return attrgetter(*[name for name in form.field_names if name != "blocks"])


def are_same(these: Any, those: Any) -> bool:
    return len(these) == len(those) and all(map(is_, these, those))


def merged(data: Iterable[Data]) -> list[Data]:
    """Two shares may need the same constant, or the same room, which gets the larger size."""
    found: dict[str, Data] = {}
    for datum in data:
        first = found.setdefault(datum.name, datum)
        if datum.set(size=first.size) != first:
            raise ValueError(f"two shares have different data named {datum.name}")
        if datum.size > first.size:
            found[datum.name] = first.set(size=datum.size)
    return list(found.values())
