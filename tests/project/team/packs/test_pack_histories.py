"""Properties of random histories in which work goes out in packs, and comes back."""

import random
import shutil
from itertools import count

import pytest

from gcm_studio.model.change import Change
from gcm_studio.model.records import AnnotatorRecord, Box, BoxClass, Landmark
from gcm_studio.project.open_project import OpenProject
from gcm_studio.project.team.packs.making import make_packs
from gcm_studio.project.team.packs.merging import judge_returns, merge
from gcm_studio.project.team.packs.working import open_pack, write_return
from tests.project.histories import START, own_record, random_step, records_of, state_of

ANNOTATORS = ("ana", "ben")


def marks_of(study):
    return {k: r for k, r in records_of(study).items() if isinstance(r, AnnotatorRecord)}


def send_out(lead, folder):
    return make_packs(lead.store, lead.study, ANNOTATORS, folder).files


def take_back(lead, files):
    verdicts = judge_returns(lead.store, lead.study, files)
    assert {verdict.status for verdict in verdicts} <= {"merged", "unchanged"}
    merge(lead, verdicts)


@pytest.mark.parametrize("seed", range(1))
@pytest.mark.slow
def test_returned_files_in_any_order_give_each_annotators_last_word(tmp_path, seed):
    rng, numbers = random.Random(seed), count()
    returned, last = [], {}
    with OpenProject.create(tmp_path / "study.gcm", "lead") as lead:
        lead.add_import(START)
        untouched = shutil.copytree(lead.folder, tmp_path / "untouched.gcm")
        packs = send_out(lead, tmp_path / "first")
        for sitting in range(5):
            with OpenProject.open(
                open_pack(packs[sitting % 2]).folder, ANNOTATORS[sitting % 2]
            ) as own:
                assert not own.study.conflicts
                assert marks_of(own.study) == last.get(own.annotator, {})
                own.apply(Change("mark", (own_record(rng, own.annotator),)))
                for _ in range(8):
                    random_step(rng, own, own_record)
                returned.append(tmp_path / f"{next(numbers)}.gcmreturn")
                write_return(own.store, own.study, returned[-1])
                last[own.annotator] = marks_of(own.study)
            take_back(lead, rng.choices(returned, k=rng.randrange(3)))
            if rng.random() < 0.5:
                lead.apply(Change("rename", (Landmark("tip", f"tip {sitting}"),)))
                packs = send_out(lead, tmp_path / str(next(numbers)))
        take_back(lead, returned)
    expected = last["ana"] | last["ben"]
    with OpenProject.open(lead.folder) as again:
        assert state_of(again.study) == state_of(lead.study)
    assert (marks_of(lead.study), lead.study.conflicts) == (expected, ())
    with OpenProject.open(untouched) as other:
        for file in rng.sample([*returned, rng.choice(returned)], len(returned) + 1):
            take_back(other, [file])
    assert state_of(other.study) == ({r.key: r for r in START} | expected, ())


def test_two_added_classes_of_one_name_both_come_back(tmp_path):
    with OpenProject.create(tmp_path / "study.gcm") as lead:
        lead.add_import(START)
        with OpenProject.open(open_pack(send_out(lead, tmp_path)[0]).folder, "ana") as own:
            for label in "xy":
                box = Box("a", "ana", label, label, 0.0, 0.0, 1.0, 1.0)
                own.apply(Change("draw", (BoxClass(label, "dog"), box)))
            write_return(own.store, own.study, tmp_path / "ana.gcmreturn")
        take_back(lead, [tmp_path / "ana.gcmreturn"])
    assert set(lead.study.classes) == {"cat", "x", "y"}
