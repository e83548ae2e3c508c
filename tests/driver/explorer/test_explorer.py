"""The page, driven in headless Chromium by a script that is appended to it."""

import html
import json
import re
import shutil

import pytest

from driver.processes import capture

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
needs_chromium = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")

PROGRAM = """\
# </script><script>document.title = "run"</script> <img src=x> {{ 6 * 7 }}
def build(count, rest):
  if count == 0: rest
  else: build(count - 1, (count, rest))
build(2, (true,))
"""
SCRIPT = """
<script>
const found = {errors: []};
addEventListener("error", ({message}) => found.errors.push(message));
const all = (selector, inside = document) => [...inside.querySelectorAll(selector)];
const texts = (...where) => all(...where).map((node) => node.textContent);
const section = (name) => document.querySelector(`[data-pass="${name}"]`);
async function open(name, view = "text") {
  all("#passes tr").find((row) => row.cells[0].textContent.endsWith(` ${name}`)).click();
  section(name).querySelector(`[data-view=${view}]`)?.click();
  await drawn(name);
  return section(name);
}
async function drawn(name) {
  while (!section(name).querySelector(".body > *")) await new Promise((go) => setTimeout(go, 5));
}
(async () => { STEPS })()
  .catch((error) => found.errors.push(`${error}`))
  .then(() => (document.documentElement.dataset.found = JSON.stringify(found)));
</script>
"""


@pytest.fixture
def browse(tmp_path):
    def browse(steps):
        page = tmp_path / "a.html"
        page.write_text(page.read_text() + SCRIPT.replace("STEPS", steps))
        flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"]
        flags += ["--window-size=1500,900", "--virtual-time-budget=60000", "--dump-dom"]
        command = [CHROMIUM, *flags, f"--user-data-dir={tmp_path / 'profile'}", page.as_uri()]
        dom = capture(command, seconds=300).stdout.decode()
        found = json.loads(html.unescape(re.search(r'data-found="(.*?)"', dom)[1]))
        assert found.pop("errors") == []
        return found

    return browse


@needs_chromium
def test_clicks_and_pictures(run, write, browse):
    assert run("explore", write("a.egg", PROGRAM), "--target", "x86-64").status == 0
    found = browse("""
        found.comment = texts("#source .line")[0];
        found.title = document.title;
        document.querySelector('#source [data-origin="4"] [data-name=count]').click();
        const anf = await open("anf");
        found.names = [...new Set(texts(".chosen", anf))];
        found.added = texts(".added", anf).join(" ");
        found.assembly = texts(".lit", await open("prelude-conclusion")).join(" ");
        const heap = await open("tuple-alloc", "heap");
        found.heap = all(".tuple", heap).map((row) => all(".word", row).map((w) => w.className));
        found.tags = texts("b", heap).join("");
        found.loops = all(".edge", await open("explicate-control", "flow")).length;
        const graph = await open("allocate-registers", "interference");
        const colour = (name) => graph.querySelector(`[data-name="${name}"] circle`).getAttribute("fill");
        found.colours = all(".conflict", graph).map((line) => line.dataset.ends.split(" ").map(colour));
    """)  # noqa: E501
    assert found["comment"] == PROGRAM.splitlines()[0] and found["title"].startswith("a.egg")
    assert found["names"] == ["count.1"]
    assert "count.1 - 1" in found["added"] and "def build" not in found["added"]
    assert "egg_overflow" in found["assembly"] and "egg_print" not in found["assembly"]
    assert found["heap"][0] == ["word length", "word boolean"]
    assert found["heap"][1] == ["word length", "word number", "word pointer", "word padding"]
    assert found["tags"] == "111" + "0001" * 2
    assert found["loops"] >= 2
    coloured = [pair for pair in found["colours"] if pair[0].startswith("hsl")]
    assert coloured and all(one != other for one, other in coloured)


@needs_chromium
def test_it_opens_at_the_pass_that_fails(run, write, browse):
    replace = "patch-instructions=" + write("mine.py", "def patch_instructions(program): 1 / 0")
    assert run("explore", write("a.egg", PROGRAM), "--replace", replace).status == 1
    found = browse("""
        await drawn("patch-instructions");
        const {left, right} = section("patch-instructions").getBoundingClientRect();
        found.inView = left >= 0 && right <= innerWidth + 1;
        found.problem = texts(".problem").join();
    """)
    assert found["inView"] and "ZeroDivisionError" in found["problem"]


def test_the_page_is_one_file_and_program_text_stays_text(run, write, tmp_path):
    name = write("<b>&.egg", PROGRAM.encode() + "# 中文".encode("gbk"))
    assert run("explore", name, "-o", "a.html").status == 0
    page = (tmp_path / "a.html").read_text()
    assert page.count("</script>") == 2 and "<img" not in page and "<b>" not in page
    assert not re.search(r"""(src|href)=["']""", page)
