"""Show a language's grammar, whole or as its difference. With no name, list the languages."""

from __future__ import annotations

from driver import options
from driver.errors import SUCCESS, WrongCall
from driver.pipeline import Stage, pipeline
from languages.kit import Language
from languages.kit.reference import grammar_difference, whole_grammar
from languages.source import Text


def grammar(argv: list[str]) -> int:
    parser = options.command_parser("grammar", __doc__)
    parser.add_argument("name", nargs="?", metavar="LANGUAGE", help="or the pass that produces it")
    parser.add_argument("--lang", choices=options.LANGS, help="look only in this pipeline")
    parser.add_argument("--diff", "--difference", action="store_true",
                        help="show only how it differs from the language before")  # fmt: skip
    parser.add_argument("--markdown", action="store_true", help="print docs/languages.md")
    args = parser.parse_args(argv)

    langs = [args.lang] if args.lang else options.LANGS
    stages = [stage for level in (0, 2) for lang in langs for stage in pipeline(lang, level)]
    if args.markdown:
        print(reference_page(stages))
    elif args.name:
        language, before = find(stages, args.name)
        print(grammar_difference(language, before) if args.diff else whole_grammar(language))
    elif args.diff:
        print("\n\n".join(map(grammar_difference, first_producers(stages))))
    else:
        for language, stage in first_producers(stages).items():
            print(f"{language.name:<18} after {stage.module:<36} {language.about}")
    return SUCCESS


def first_producers(stages: list[Stage]) -> dict[Language, Stage]:
    """Each language, with the first pass that gives it. Front ends come first."""
    producers: dict[Language, Stage] = {}
    for stage in sorted(stages, key=lambda stage: not stage.in_front_end):
        producers.setdefault(stage.output, stage)
    return producers


def find(stages: list[Stage], name: str) -> tuple[Language, Language | None]:
    """The language of that name, or a pass's output; and what to compare it with."""
    for language in [Text, *first_producers(stages)]:
        if language.name.lower() == name.lower():
            return language, None
    for stage in stages:
        if stage.answers_to(name):
            return stage.output, stage.input
    raise WrongCall(f"no language or pass is named {name!r}; `driver grammar` lists the languages")


def reference_page(stages: list[Stage]) -> str:
    parts = [
        "# Languages",
        "Every language of every pipeline. One that derives from another is given as its "
        "difference:\n`-` drops, `+` adds and `~` narrows. `driver grammar LANGUAGE` prints any "
        "of them whole.",
        "This page is generated from the declarations by `driver grammar --markdown`.",
    ]
    for language, stage in first_producers(stages).items():
        link = f"[{stage.name}](../passes/{stage.module}.py)"
        parts += [f"## {language}", f"After {link}.", f"```\n{grammar_difference(language)}\n```"]
    return "\n\n".join(parts)
