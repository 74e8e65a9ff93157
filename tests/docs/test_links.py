import re
from urllib.parse import unquote, urlsplit

import pytest

from tests.docs.pages import ROOT, anchors, each_page, links

CITING = ["robotrl", "firmware_bridge", "sims", "calibrations", "examples", "benchmarks", ".ci"]


def resolves(link, page):
    parts = urlsplit(link)
    if parts.scheme:
        return True
    target = page.parent / unquote(parts.path) if parts.path else page
    return target.exists() and (not parts.fragment or unquote(parts.fragment) in anchors(target))


@each_page
def test_every_link_image_and_anchor_resolves(page):
    assert [link for link in links(page) if not resolves(link, page)] == []


@each_page
def test_every_source_file_and_benchmark_that_a_page_names_exists(page):
    text = page.read_text("utf-8")
    files = re.findall(r"(?<![\w/])(?:robotrl|tests|benchmarks|examples)/[\w/]+\.py", text)
    missing = [file for file in files if not (ROOT / file).is_file()]
    for module in re.findall(r"python3? -m (benchmarks[\w.]*\w)", text):
        path = ROOT / module.replace(".", "/")
        if not (path.with_suffix(".py").is_file() or (path / "__main__.py").is_file()):
            missing.append(module)
    assert missing == []


def test_every_page_that_the_product_cites_exists():
    files = [file for folder in CITING for file in (ROOT / folder).rglob("*")]
    cited = {
        (link, str(file.relative_to(ROOT)))
        for file in [*files, ROOT / "pyproject.toml", ROOT / "Makefile"]
        if file.is_file() and file.suffix != ".pyc"
        for link in re.findall(r"docs/[\w-]+\.md(?:#[\w-]+)?", file.read_text("utf-8", "replace"))
    }
    assert cited
    assert sorted(each for each in cited if not resolves(each[0], ROOT / "README.md")) == []


@pytest.mark.parametrize(
    ("text", "is_sound"),
    [
        ("[a](#2-the-tune-command)", True),
        ("[a](page.md#2-the-tune-command-1)", True),
        ("[a](page.md#the-tune-command)", False),
        ("| [a](gone.md) |\n|---|", False),
        ("![a](gone.png)", False),
        ('<img src="gone.gif">', False),
    ],
)
def test_a_broken_link_is_noticed(tmp_path, text, is_sound):
    (page := tmp_path / "page.md").write_text("## 2. The `tune` command\n\n" * 2 + text)
    assert [resolves(link, page) for link in links(page)] == [is_sound]
