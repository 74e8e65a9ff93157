import re

import pytest
from typer.main import get_command

from robotrl.cli.main import app
from tests.docs.pages import SHELLS, code_blocks, commands, each_page, is_robotrl, lines, spans

PLACEHOLDER = re.compile(r"[A-Z][A-Z_]*(\.\.\.)?")
ANY_VALUE = "2"  # serves as a number, a name or a path
CLI = get_command(app)
# A sentence may name a command without its arguments.
LENIENT_CLI = get_command(app)
for _command in LENIENT_CLI.commands.values():
    for _parameter in _command.params:
        _parameter.required = False


def shown(page):
    """Each robotrl command on the page, with the CLI that must take it."""
    code = [block for block in code_blocks(page) if block.info in (*SHELLS, "bat", "powershell")]
    texts = [(line, CLI) for block in code for line in lines(block.content)]
    texts += [(span.content, LENIENT_CLI) for span in spans(page, "code_inline")]
    for text, cli in texts:
        if re.search(r"\brobotrl ", text):
            yield from ((words[1:], cli) for words in commands(text) if is_robotrl(words))


def parse(arguments, cli):
    """Raises what the command line would, and runs nothing."""
    arguments = [word for word in arguments if word not in ("-h", "--help", "--version")] or ["X"]
    name, *rest = arguments
    if PLACEHOLDER.fullmatch(name):
        return
    command = cli.commands[name]
    rest = [ANY_VALUE if PLACEHOLDER.fullmatch(word) else word for word in rest]
    valued = [flag for p in command.params if not getattr(p, "is_flag", True) for flag in p.opts]
    if cli is LENIENT_CLI and rest and rest[-1] in valued:
        rest.append(ANY_VALUE)
    command.make_context(name, rest)


def refusals(page):
    found = []
    for arguments, cli in shown(page):
        try:
            parse(arguments, LENIENT_CLI if {"-h", "--help"} & set(arguments) else cli)
        except Exception as error:
            found.append(f"robotrl {' '.join(arguments)}: {error!r}")
    return found


@each_page
def test_every_command_on_a_page_parses(page):
    assert refusals(page) == []


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("Run `robotrl resume`, or `robotrl tune --trials N --port`.", 0),
        ("Run `robotrl tunes`, or `robotrl tune --trails 9`.", 2),
        ("```sh\nrobotrl resume  # of which run?\n```", 1),
        ("```sh\nrobotrl ports && robotrl tune \\\n  --trials many > log\n```", 1),
        ("```bat\n.venv\\Scripts\\robotrl tune extra\n```", 1),
    ],
)
def test_a_wrong_command_is_noticed(tmp_path, text, count):
    (page := tmp_path / "page.md").write_text(text)
    assert len(refusals(page)) == count
