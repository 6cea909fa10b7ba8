"""A damaged file gives a result or a StudioError: no other exception, no warning and no hang.

GCM_STUDIO_FUZZ=2000 tries that many files for each seed, and 2000-4000 the next ones. A failure
names the number of its file, which is left in the test's folder.
"""

import json
import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path
from random import Random

import pytest

from gcm_studio.errors import StudioError
from gcm_studio.formats.images.reading import read_full_depth, read_thumbnail
from gcm_studio.formats.protocol_file import read_protocol
from gcm_studio.formats.registry import FORMATS
from gcm_studio.model.runs import Correspondence, Detections
from gcm_studio.project.analysis.summary import as_plain, statistics_of
from gcm_studio.project.detections.map_summary import summarise_map
from gcm_studio.project.exporting import export, export_choices
from gcm_studio.project.gcm.summary import gcm_summary
from gcm_studio.project.importing import ImportOptions, import_into
from gcm_studio.project.landmarks.protocol_reuse import adopt_protocol, write_protocol
from gcm_studio.project.open_project import OpenProject
from tests.fuzzing.mutations import FILE_STEMS, mutate
from tests.fuzzing.seeds import SEEDS

TRIES = range(*map(int, os.environ.get("GCM_STUDIO_FUZZ", "5").split("-")))


def write(files, folder):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def take_in(seed, files, folder):
    """Into a real project, whose study is then read back."""
    project, given = folder / "p.gcm", folder / "given"
    write(seed.beside | files, given)
    if seed.format == "protocol":
        with OpenProject.create(project) as opened:
            saved = read_protocol(given / next(iter(files)))
            opened.apply(adopt_protocol(opened.study, project, saved, with_guide=True))
            write_protocol(opened.study, project, folder / "again")
    else:
        options = ImportOptions(format=seed.format, **seed.options)
        import_into(project, [given, *(given / name for name in files)], options)
    with OpenProject.open(project) as opened:
        assert not opened.warnings
        return opened.study


def use(study, folder):
    """What follows an import: images, scores, and each export in each format."""
    for item in study.items_and_guides.values():
        with suppress(StudioError):
            read_full_depth(folder / "p.gcm" / item.image)
            read_thumbnail(folder / "p.gcm" / item.image, 16)
    for run in ("arclength", *study.runs(Correspondence)):
        with suppress(StudioError):
            json.dumps(gcm_summary(study, run, None), allow_nan=False)
    for run in study.runs(Detections):
        for protocol in ("coco", "voc07"):
            with suppress(StudioError):
                assert 0 <= (summarise_map(study, run, protocol, None).map or 0) <= 1
    with suppress(StudioError):
        json.dumps(as_plain(statistics_of(study)), allow_nan=False)
    for number, choice in enumerate(export_choices(study)):
        for each in choice.formats:
            out = folder / f"{number} {each.name}{each.suffix}"
            with suppress(StudioError):
                export(study, out, choice.what, choice.run, each.name, kind=choice.kind)


def damaged(name, number):
    random, files = Random(f"{name} {number}"), dict(SEEDS[name].files)
    path = random.choice(sorted(files))
    if random.random() < 0.03 and sys.platform == "linux":  # others refuse such names
        files[str(Path(path).with_stem(random.choice(FILE_STEMS)))] = files.pop(path)
    else:
        files[path] = mutate(files[path], random)
    return files


def attempt(name, number, folder):
    study, refusal = None, ""
    try:
        study = take_in(SEEDS[name], damaged(name, number), folder)
    except StudioError as error:
        refusal = str(error)
    if study is None:
        assert 10 < len(refusal) < 5000, refusal[:200]
    else:
        use(study, folder)


def test_every_format_has_a_seed():
    assert {seed.format for seed in SEEDS.values()} == {"protocol", *(f.name for f in FORMATS)}


@pytest.mark.slow
@pytest.mark.timeout(30 + len(TRIES))
@pytest.mark.parametrize("name", SEEDS)
def test_a_damaged_file_gives_a_result_or_a_clear_error(name, tmp_path):
    assert take_in(SEEDS[name], SEEDS[name].files, tmp_path / "sound").items_and_guides
    for number in TRIES:
        try:
            attempt(name, number, tmp_path / str(number))
        except Exception as error:
            error.add_note(f"Damaged file {number} of {name!r}")
            raise
        shutil.rmtree(tmp_path / str(number))
