"""The manual's pages, read as Markdown: their links, headings and commands."""

import re
import shlex
from collections import Counter
from functools import cache
from itertools import dropwhile, groupby
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
SHELLS = ("sh", "bash", "console", "")  # what a block of commands may be marked as
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@cache
def blocks(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def spans(page, *kinds):
    return [span for block in blocks(page) for span in block.children or () if span.type in kinds]


def code_blocks(page):
    return [block for block in blocks(page) if block.type in ("fence", "code_block")]


def links(page):
    """Where each link and image points, whether it is written in Markdown or in HTML."""
    found = [
        span.attrGet("href") or span.attrGet("src") for span in spans(page, "link_open", "image")
    ]
    html = spans(page, "html_inline") + [b for b in blocks(page) if b.type == "html_block"]
    return found + re.findall(r'(?:href|src)="([^"]*)"', " ".join(tag.content for tag in html))


def anchors(page):
    """The names that GitHub gives to the headings."""
    seen = Counter()
    for opening, heading in zip(blocks(page), blocks(page)[1:], strict=False):
        if opening.type == "heading_open":
            words = "".join(
                s.content for s in heading.children if s.type in ("text", "code_inline")
            )
            name = re.sub(r"[^\w\- ]", "", words.lower()).replace(" ", "-")
            yield f"{name}-{seen[name]}" if seen[name] else name
            seen[name] += 1


def lines(code):
    return re.sub(r"\\\n\s*", " ", code).splitlines()


def commands(line):
    """The words of each command in a line of shell, less its variables and redirections."""
    lexer = shlex.shlex(line.removeprefix("$ "), posix=True, punctuation_chars="&|;<>")
    lexer.whitespace_split, lexer.escape = True, ""  # a backslash is part of a Windows path
    for is_joint, words in groupby(lexer, lambda word: word in ("&&", "||", "|", ";", "&")):
        if not is_joint:
            words = list(dropwhile(re.compile(r"[A-Z_]+=").match, words))
            redirections = [at for at, word in enumerate(words) if word in ("<", ">", ">>")]
            if words := words[: min(redirections, default=None)]:
                yield words


def is_robotrl(words):
    return re.split(r"[/\\]", words[0])[-1] == "robotrl"
