"""`gcm-studio counts`: the true boxes by class, size and split."""

import json
from collections.abc import Sequence

import typer

from gcm_studio.cli.parameters import AsJson, ProjectFolder, WhereOption
from gcm_studio.cli.warning_lines import announced, read_and_warn, warn


def counts(project: ProjectFolder, as_json: AsJson = False, where: WhereOption = None) -> None:
    """Count the true boxes by class, size and split, and name identical images in two splits."""
    from gcm_studio.project.browsing.counts import NO_SPLIT, SIZES, count_boxes
    from gcm_studio.project.exporting.data_sets.splits import leak_warnings, leaks
    from gcm_studio.text import counted

    study = announced(read_and_warn(project, where, "boxes"))
    found, copies = count_boxes(study), leaks(study)
    warn(leak_warnings(study, copies))
    if found.disputed:
        warn([f"Not counted, as they are disputed: {counted(found.disputed, 'box')}."])
    splits = {
        one.split: [len(one.images), one.boxes, len(one.empty), len(one.unmarked)]
        for one in found.by_split
    }
    if as_json:
        total, *classes = (
            {"images": one.images, "boxes": one.boxes, "sizes": one.sizes, "splits": one.splits}
            for one in found.by_class
        )
        keys = ("images", "boxes", "empty", "unmarked")
        result = {
            "total": total,
            "classes": dict(zip((one.name for one in found.by_class[1:]), classes, strict=True)),
            "splits": {name: dict(zip(keys, row, strict=True)) for name, row in splits.items()},
            "disputed": found.disputed,
            "identical": [
                [{"image": study.items[id].name, "split": split} for id, split in group.items()]
                for group in copies
            ],
        }
        typer.echo(json.dumps(result))
        return
    shown = found.splits if any(found.splits) else []
    _echo_table(
        ["class", "images", "boxes", *SIZES, *(name or NO_SPLIT for name in shown)],
        [
            (
                one.name,
                [one.images, one.boxes, *one.sizes.values(), *map(one.splits.__getitem__, shown)],
            )
            for one in found.by_class
        ],
    )
    typer.echo()
    _echo_table(
        ["split", "images", "boxes", "empty", "unmarked"],
        [(name or NO_SPLIT, row) for name, row in splits.items()],
    )


def _echo_table(titles: Sequence[str], rows: Sequence[tuple[str, Sequence[int]]]) -> None:
    from gcm_studio.text import listed

    lines = [[listed([title]) for title in titles]]
    lines += [[listed([name]), *(f"{count:,}" for count in row)] for name, row in rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for name, *cells in lines:
        numbers = map(str.rjust, cells, widths[1:])
        typer.echo("  ".join([name.ljust(widths[0]), *numbers]))
