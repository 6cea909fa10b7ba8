"""The Python API and the commands keep every argument, option and default that was released."""

import inspect
import re
from pathlib import Path

import pytest
from typer.main import get_command

import gcm_studio
from gcm_studio.cli.registry import app

PINNED = Path(__file__).with_name("public_interface.txt")
METHODS = {name: each for name, each in vars(gcm_studio.Project).items() if name[0] != "_"}


def python_lines(name, function):
    yield f"python {name}"
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        if parameter.name != "self":
            kind = "keyword" if parameter.kind is parameter.KEYWORD_ONLY else f"argument {place}"
            plain = parameter.replace(annotation=parameter.empty)
            yield f"python {name}: {kind} {plain}"


def command_lines(name, command):
    yield name
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    for each in command.params:
        if each in arguments:
            label = f"argument {arguments.index(each) + 1} {each.name}"
        else:
            label = "/".join([*each.opts, *each.secondary_opts])
        repeats = "..." if each.nargs == -1 or each.multiple else ""
        default = "required" if each.required else f"default {each.default!r}"
        yield f"{name}: {label}{repeats} {default}"


def interface():
    """One line for each public name, argument and option."""
    for name in gcm_studio.__all__:
        public = getattr(gcm_studio, name)
        if inspect.isclass(public):
            yield f"python class {name}({public.__base__.__name__})"
        else:
            yield from python_lines(name, public)
    yield from python_lines("InputError", gcm_studio.InputError.__init__)
    yield from python_lines("Project", gcm_studio.Project.__init__)
    for name, method in METHODS.items():
        yield from python_lines(f"Project.{name}", method)
    program = get_command(app)
    yield from command_lines("gcm-studio", program)
    for name, command in program.commands.items():
        yield from command_lines(f"gcm-studio {name}", command)


def pinned():
    return {line for line in PINNED.read_text("utf-8").splitlines() if not line.startswith("#")}


def test_nothing_that_was_released_is_removed_or_changed():
    assert sorted(pinned() - set(interface())) == []


def test_every_new_argument_and_option_is_listed():
    new = [line for line in interface() if line not in pinned()]
    assert not new, "\n".join([f"Add to {PINNED.name}:", *new])


@pytest.mark.parametrize(
    "public",
    [getattr(gcm_studio, name) for name in gcm_studio.__all__ if name != "StudioError"]
    + [*METHODS.values()],
    ids=lambda p: p.__name__,
)
def test_every_argument_is_described_in_its_docstring(public):
    described = re.findall(r"^    \*?(\w+): \S", inspect.getdoc(public), re.MULTILINE)
    assert described == [name for name in inspect.signature(public).parameters if name != "self"]
