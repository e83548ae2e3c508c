"""The kit that declares forms, languages and passes."""

from languages.kit.context import fresh, here
from languages.kit.forms import Form, Position, Program, remembered
from languages.kit.grammar import Language, Violation
from languages.kit.passes import Pass, rewrite, transform
from languages.kit.traversal import children, descendants, map_children

__all__ = [
    "Form",
    "Language",
    "Pass",
    "Position",
    "Program",
    "Violation",
    "children",
    "descendants",
    "fresh",
    "here",
    "map_children",
    "remembered",
    "rewrite",
    "transform",
]
