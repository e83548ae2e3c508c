"""The docs are true: their commands run, print what is shown, and their links lead somewhere.

A command is a line of a fenced block that starts with `driver`. After `$ `, the lines below it
are its output, where `...` stands for any lines. One that must fail ends in `# exits N`.
A command in prose or in a table may be a synopsis: its options must exist, and it is run if it
names an example.
"""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from driver.main import call
from driver.pipeline import pipeline

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
COMMAND = re.compile(r"(\$ )?(?:uv run )?driver (.*?)(?:\s+#\s*(?:exits (\d+))?.*)?")
FENCED = re.compile(r"^ *```\w*\n(.*?)^ *```", re.M | re.S)
MENTION = re.compile(r"`(?:uv run )?driver ([a-z][^`]*)`")
OPTION = re.compile(r"(?<![\w-])(?:--[a-z-]+|-[A-Za-z])")


def commands(page):
    """Each command's words, exit status and lines of output."""
    found = []
    for block in FENCED.findall(page.read_text("utf-8")):
        output = None
        for line in block.replace("\\\n", " ").splitlines():
            if command := COMMAND.fullmatch(line.strip()):
                found.append((shlex.split(command[2]), int(command[3] or 0), []))
                output = found[-1][2] if command[1] else None
            elif line.startswith("$ "):
                output = None
            elif output is not None:
                output.append(line)
    return found + [(shlex.split(each), 0, []) for each in mentions(page) if "examples/" in each]


def mentions(page):
    return MENTION.findall(FENCED.sub("", page.read_text("utf-8")))


def lacks_a_tool(words):
    return "--against" in words and not shutil.which(words[words.index("--against") + 1].split()[0])


def loosely(text):
    """Spacing and the numbers of fresh names may change."""
    lines = [" ".join(line.split()) for line in text.splitlines() if line.strip()]
    return re.sub(r"(?<=[A-Za-z_])\.\d+", ".N", "".join(line + "\n" for line in lines))


@pytest.mark.parametrize("page", [p for p in PAGES if commands(p)], ids=lambda page: page.name)
def test_commands_do_what_is_shown(page, tmp_path, monkeypatch, capfd):
    for folder in "examples", "passes":
        shutil.copytree(ROOT / folder, tmp_path / folder)
    monkeypatch.chdir(tmp_path)
    for words, status, shown in commands(page):
        if lacks_a_tool(words):
            continue
        seen_status, (out, err) = call(words), capfd.readouterr()
        assert seen_status == status, f"driver {shlex.join(words)}\n{out}{err}"
        rest = loosely(out + "\n" + err)
        for piece in re.split(r"^\.\.\.\n", loosely("\n".join(shown)), flags=re.M):
            assert piece in rest, f"driver {shlex.join(words)}"
            rest = rest[rest.index(piece) + len(piece) :]


@pytest.mark.parametrize("page", [p for p in PAGES if mentions(p)], ids=lambda page: page.name)
def test_the_commands_and_options_in_prose_exist(page, capfd):
    for mention in mentions(page):
        command = re.match(r"homework \w+|\w+", mention)[0].split()
        assert call([*command, "--help"]) == 0, mention
        assert set(OPTION.findall(mention)) <= set(OPTION.findall(capfd.readouterr().out)), mention


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`.*?`", "", page.read_text("utf-8"), flags=re.S)
    links = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_page_of_languages_is_fresh(capfd):
    assert call(["grammar", "--markdown"]) == 0
    is_fresh = (ROOT / "docs" / "languages.md").read_text("utf-8") == capfd.readouterr().out
    assert is_fresh, "run `driver grammar --markdown > docs/languages.md`"


def test_the_tour_visits_every_pass():
    tour = (ROOT / "docs" / "tour.md").read_text("utf-8")
    assert [stage.name for stage in pipeline("egg") if f"**{stage.name}**" not in tour] == []
