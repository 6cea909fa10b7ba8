import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace
from typer.testing import CliRunner

from gcm_studio import Project
from gcm_studio.cli.registry import app
from gcm_studio.errors import InputError, StudioError
from gcm_studio.formats.protocol_file import encode_protocol, read_protocol, seed_image
from gcm_studio.model.records import Landmark
from gcm_studio.project.open_project import OpenProject
from gcm_studio.project.proposals.propagation import current_proposals, follow, propagate
from gcm_studio.project.proposals.saved_seeds import reuse_protocol, save_protocol
from tests.support.dotted_images import NAMES, dots, dotted_records, dotted_study, with_records

KEPT = Path(__file__).with_name("dots.gcmprotocol")  # as first written: it must always be read


def project_of(folder, seeds):
    with OpenProject.create(folder) as opened:
        opened.add_import(dotted_records(folder, 6, seeds))
    return Project(folder)


def study_of(project):
    with OpenProject.open(project.folder) as opened:
        return opened.study


def test_a_protocol_proposes_in_a_project_with_no_marks(tmp_path, finder):
    first, second = project_of(tmp_path / "a", 3), project_of(tmp_path / "b", 0)
    file = tmp_path / "dots.gcmprotocol"
    saving = CliRunner().invoke(app, ["propagate", str(first.folder), "--save-protocol", str(file)])
    assert "Saved the protocol with 3 seeds" in saving.stdout
    with pytest.warns(UserWarning, match="A copy of the earlier file"):
        assert first.save_protocol(file) == 3
    shutil.rmtree(first.folder)
    using = CliRunner().invoke(app, ["propagate", str(second.folder), "--from-protocol", str(file)])
    assert "Proposed 18 landmarks on 6 specimens, from 3 seeds." in using.stdout
    assert finder.learnt[-1][2].points == pytest.approx(dots(2))
    file.unlink()
    assert list(second.propagate()) == list(NAMES)  # from the project's copy
    assert second.leave_one_out()["red"]["px"] == pytest.approx(2, abs=0.1)
    assert second.save_protocol(file) == 3
    assert list(project_of(tmp_path / "c", 0).propagate(from_protocol=file)) == list(NAMES)


def test_a_review_goes_on_from_the_copy_and_survives_its_loss(tmp_path, finder):
    reuse = reuse_protocol(dotted_study(tmp_path, 6, seeds=0), KEPT)
    made, (run,) = propagate(reuse.study, saved=reuse.saved)
    study = reuse.study.with_runs([run])
    assert [each.name for each in study.landmarks.values()] == list(NAMES)
    assert [seed.points.tolist() for seed in finder.learnt[0]] == [
        dots(k).tolist() for k in range(3)
    ]
    assert follow(study, run).seed_count == 3
    shutil.rmtree(tmp_path / "protocols")
    assert "saved protocol is lost" in " ".join(follow(study, run).warnings)
    assert current_proposals(study) == made.proposals


def test_landmarks_are_matched_by_name_and_own_seeds_are_added(tmp_path, finder):
    study = dotted_study(tmp_path, 6, seeds=1)
    study = with_records(study, Landmark("blue", "eye", 2), Landmark("red", "red", 5))
    reuse = reuse_protocol(study, KEPT)
    assert [each.name for each in reuse.study.landmarks.values()] == ["green", "eye", "red", "blue"]
    assert propagate(reuse.study, saved=reuse.saved)[0].seed_count == 4
    red, green, blue = dots(0).tolist()
    np.testing.assert_equal(finder.learnt[0][1].points.tolist(), [green, [np.nan] * 2, red, blue])


def test_too_few_marked_images_are_not_saved(tmp_path, finder):
    with pytest.raises(StudioError, match="Too few marked specimens"):
        save_protocol(dotted_study(tmp_path, 3, seeds=1), tmp_path / "out.gcmprotocol")
    assert not (tmp_path / "out.gcmprotocol").exists()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda seed: [], "no seeds to propose from"),
        (lambda seed: [seed] * 101, "100 seeds"),
        (lambda seed: [seed, replace(seed, image=seed.image[:-300])], "is damaged"),
        (lambda seed: [seed, replace(seed, image=b"text")], "is damaged"),
        (lambda seed: [seed, replace(seed, points=[None])], "an entry for each landmark"),
        (lambda seed: [seed, replace(seed, points=[(1e9, 0.0)] * 3)], "far outside"),
        (lambda s: [s, replace(s, image=seed_image(np.zeros((1, 5000), np.uint8)))], "4,096"),
    ],
)
def test_a_faulty_file_is_refused_and_leaves_nothing(tmp_path, change, message):
    protocol, file = read_protocol(KEPT), tmp_path / "bad.gcmprotocol"
    file.write_bytes(encode_protocol(replace(protocol, seeds=change(protocol.seeds[0]))))
    with pytest.raises(InputError, match=message):
        reuse_protocol(dotted_study(tmp_path, 1, seeds=0), file)
    assert not (tmp_path / "protocols").exists()


def test_a_newer_file_is_refused(tmp_path):
    project, file = project_of(tmp_path / "a", 0), tmp_path / "new.gcmprotocol"
    file.write_text(json.dumps({**json.loads(KEPT.read_text()), "gcm_studio_protocol": 2}))
    with pytest.raises(InputError, match="newer GCM Studio"):
        project.propagate(from_protocol=file)
    assert not study_of(project).landmarks
