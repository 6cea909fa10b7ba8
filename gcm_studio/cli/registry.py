"""The table of `gcm-studio`'s commands."""

from typing import Annotated

import typer

from gcm_studio.cli.commands.audit_command import audit
from gcm_studio.cli.commands.benchmark_command import benchmark
from gcm_studio.cli.commands.classes_command import classes
from gcm_studio.cli.commands.compare_command import compare
from gcm_studio.cli.commands.correspond_command import correspond
from gcm_studio.cli.commands.counts_command import counts
from gcm_studio.cli.commands.demo_command import demo
from gcm_studio.cli.commands.detect_command import detect
from gcm_studio.cli.commands.experiments_command import experiments
from gcm_studio.cli.commands.export_command import export_command
from gcm_studio.cli.commands.gcm_command import gcm
from gcm_studio.cli.commands.import_command import import_command
from gcm_studio.cli.commands.info_command import info_command
from gcm_studio.cli.commands.landmark_error_command import landmark_error
from gcm_studio.cli.commands.launcher_command import launcher
from gcm_studio.cli.commands.map_classes_command import map_classes
from gcm_studio.cli.commands.map_command import map_command
from gcm_studio.cli.commands.open_command import open_project
from gcm_studio.cli.commands.outlines_command import outlines
from gcm_studio.cli.commands.pack_commands import merge, pack
from gcm_studio.cli.commands.propagate_command import propagate
from gcm_studio.cli.commands.recover_command import recover
from gcm_studio.cli.commands.report_command import report
from gcm_studio.cli.commands.sample_files_command import sample_files
from gcm_studio.cli.commands.shape_space_command import shape_space_command
from gcm_studio.cli.commands.sides_command import sides
from gcm_studio.cli.commands.specimens_command import specimens
from gcm_studio.cli.commands.split_command import split
from gcm_studio.cli.commands.statistics_command import statistics
from gcm_studio.cli.commands.suspects_command import suspects

app = typer.Typer(
    help="Mark landmarks and boxes as a team, and score correspondences and detectors.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command("open")(open_project)
app.command("import")(import_command)
app.command("outlines")(outlines)
app.command("info")(info_command)
app.command("counts")(counts)
app.command("split")(split)
app.command("specimens")(specimens)
app.command("sides")(sides)
app.command("export")(export_command)
app.command("pack")(pack)
app.command("merge")(merge)
app.command("recover")(recover)
app.command("demo")(demo)
app.command("sample-files")(sample_files)
app.command("correspond")(correspond)
app.command("propagate")(propagate)
app.command("detect")(detect)
app.command("suspects")(suspects)
app.command("gcm")(gcm)
app.command("experiments")(experiments)
app.command("benchmark")(benchmark)
app.command("landmark-error")(landmark_error)
app.command("map")(map_command)
app.command("classes")(classes)
app.command("map-classes")(map_classes)
app.command("compare")(compare)
app.command("audit")(audit)
app.command("shape-space")(shape_space_command)
app.command("statistics")(statistics)
app.command("report")(report)
app.command("launcher")(launcher)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"GCM Studio {version('gcm-studio')}")
        raise typer.Exit


@app.callback()
def _group(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    pass


def with_command(arguments: list[str]) -> list[str]:
    """`gcm-studio [PROJECT]` is short for `gcm-studio open [PROJECT]`."""
    commands = {command.name for command in app.registered_commands}
    named = arguments and (arguments[0] in commands or arguments[0].startswith("-"))
    return arguments if named else ["open", *arguments]
