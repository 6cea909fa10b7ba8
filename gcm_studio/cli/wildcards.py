"""Expands wildcards in paths, which the shells of Windows leave to the program.

Only `*` and `?` count, and no Windows file can have those in its name. Typer's own expansion would
also rewrite `[`, `~`, `%` and `$`, and in every argument, be it a path or not.
"""

import glob
import os
from itertools import islice
from pathlib import Path
from typing import Any, get_type_hints

import typer

from gcm_studio.errors import StudioError


def expand_wildcards(app: typer.Typer, arguments: list[str]) -> list[str]:
    """`arguments` starts with the command. A pattern that matches nothing stays as it is."""
    if not any(map(_is_pattern, arguments)):
        return arguments
    group: Any = typer.main.get_command(app)
    if (command := group.commands.get(arguments[0])) is None:
        return arguments
    types = get_type_hints(command.callback)
    takes_path = {
        flag: types[parameter.name] in (Path, Path | None)
        for parameter in command.params
        if parameter.param_type_name == "option" and not parameter.is_flag
        for flag in parameter.opts
    }
    expanded, words = arguments[:1], iter(arguments[1:])
    for word in words:
        flag, equals, value = word.partition("=")
        if word == "--":
            expanded += [word, *(path for rest in words for path in _matches(rest))]
        elif flag in takes_path:
            for one in [value] if equals else islice(words, 1):
                word = f"{flag}={_only_match(flag, one) if takes_path[flag] else one}"
            expanded.append(word)
        else:
            expanded += [word] if word.startswith("-") else _matches(word)
    return expanded


def _is_pattern(word: str) -> bool:
    return "*" in word or "?" in word


def _matches(word: str) -> list[str]:
    drive, rest = os.path.splitdrive(word)
    if not _is_pattern(rest):
        return [word]
    paths = sorted(glob.glob(drive + rest.replace("[", "[[]"), recursive=True))  # noqa: PTH207
    return [f".{os.sep}{path}" if path.startswith("-") else path for path in paths] or [word]


def _only_match(flag: str, word: str) -> str:
    paths = _matches(word)
    if len(paths) > 1:
        raise StudioError(f"{flag} takes one path, and {word} matches {len(paths):,}.")
    return paths[0]
