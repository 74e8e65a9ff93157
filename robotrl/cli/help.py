"""Lays out `--help` under headings. Typer does so only through rich, which is slow to import."""

from collections import defaultdict
from typing import Any, TypeAlias

from typer.core import TyperCommand, TyperGroup

_FEW_FLAGS = 10  # so few are read more quickly without headings

# The context and the formatter are click's in older typers, and typer's own in newer ones.
_Context: TypeAlias = Any
_Formatter: TypeAlias = Any
_Sections = dict[str, list[tuple[str, str]]]


class GroupedCommands(TyperGroup):
    """Lists each command under its `rich_help_panel`, with the first line of its docstring."""

    def format_commands(self, ctx: _Context, formatter: _Formatter) -> None:
        sections: _Sections = defaultdict(list)
        width = max(map(len, self.commands))
        for name, command in self.commands.items():
            assert isinstance(command, TyperCommand) and command.rich_help_panel and command.help
            summary = command.help.splitlines()[0]
            sections[command.rich_help_panel].append((name.ljust(width), summary))
        _write(sections, formatter)


class GroupedFlags(TyperCommand):
    """Lists each flag under its `rich_help_panel`, if there are many."""

    def format_options(self, ctx: _Context, formatter: _Formatter) -> None:
        sections: _Sections = defaultdict(list, Arguments=[], Options=[])
        for parameter in self.params:
            if (row := parameter.get_help_record(ctx)) is None:
                continue
            if parameter.param_type_name == "argument":
                sections["Arguments"].append((parameter.metavar or row[0], row[1]))
            else:
                heading = getattr(parameter, "rich_help_panel", None) or "Options"
                sections[heading if len(self.params) > _FEW_FLAGS else "Options"].append(row)
        _write(sections, formatter)


def _write(sections: _Sections, formatter: _Formatter) -> None:
    for heading, rows in sections.items():
        if rows:
            with formatter.section(heading):
                formatter.write_dl(rows)
