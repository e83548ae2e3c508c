"""Read a bare expression, as a lab program that returns it.

2 + 3 * 4    =>    return 2 + 3 * 4;
"""

from __future__ import annotations

from languages.kit import transform
from languages.lab import Lab
from languages.lab import forms as f
from languages.source import Source, Text
from passes.lab.reader import Reader


@transform(Text, Lab)
def parse(source: Source) -> f.Listing:
    reader = Reader(source.text, is_bare=True)
    value = reader.sum()
    reader.expect("END", "an operator or the end of the file")
    return f.Listing([f.Return(value, at=value.at)], at=value.at)
