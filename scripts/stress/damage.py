"""Files that are cut short, or have bits flipped."""

import random
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from gcm_studio.storage.hdf5.document import BadContent, Document, from_bytes

from .marker import Marker
from .promises import require
from .trial import OFFICE, VISITOR, Trial

_BYTES_A_STEP = 200  # so that a hang stands out from slow work


def damaged_files(trial: Trial, rounds: int) -> str:
    """Spoil any one file of the folder or the safety copy, again and again in one project."""
    noticed = 0
    for _ in range(rounds):
        program = trial.open(OFFICE)
        program.do(Marker.mark, 2, repeat := trial.new_pass())
        program.do(Marker.settle)
        if while_open := trial.rng.random() < 0.3:
            path = _spoil_one(trial)
            program.do(Marker.mark, 1, repeat)
        trial.close(program)
        if not while_open:
            path = _spoil_one(trial)
        visitor = trial.open(VISITOR)
        survey = visitor.do(Marker.survey)
        trial.close(visitor)
        named = any(path.name in warning for warning in survey.warnings)
        require(named or not trial.losses(survey, VISITOR), f"Nothing warned of {path.name}.")
        noticed += bool(trial.visit(OFFICE).warnings)
        trial.check_afresh()
        trial.check_afresh(OFFICE)
    trial.require_tidy()
    return f"{noticed} warned of at the next opening"


def spoilt_bytes(trial: Trial, rounds: int) -> str:
    """Flip a bit of one byte, and cut the file there, at up to `rounds` bytes of each file."""
    program = trial.open(OFFICE)
    program.do(Marker.mark, 5, trial.new_pass())
    program.do(Marker.settle)
    tried = harmless = 0
    for pattern in ("project.h5", "edits/ana.*.h5", "runs/*.h5"):
        content = next(trial.folder.glob(pattern)).read_bytes()
        places = trial.rng.sample(range(len(content)), min(rounds, len(content)))
        tried += len(places)
        for first in range(0, len(places), _BYTES_A_STEP):
            some = places[first : first + _BYTES_A_STEP]
            harmless += program.do(_read_spoilt, content, some, trial.rng.getrandbits(32))
    return f"{tried:,} flips and as many cuts; {harmless:,} changed no value, the rest were refused"


def _spoil_one(trial: Trial) -> Path:
    rng = trial.rng
    path = rng.choice(sorted(rng.choice([trial.folder, trial.home(OFFICE)]).rglob("*.h5")))
    content = path.read_bytes()
    place = rng.randrange(len(content))
    zeroed = content[:place] + bytes(len(content[place : place + 512])) + content[place + 512 :]
    path.write_bytes(rng.choice([b"", content[:place], _flipped(content, place, rng), zeroed]))
    return path


def _flipped(content: bytes, place: int, rng: random.Random) -> bytes:
    return content[:place] + bytes([content[place] ^ 1 << rng.randrange(8)]) + content[place + 1 :]


def _read_spoilt(_: Marker, content: bytes, places: Sequence[int], seed: int) -> int:
    """How many of the spoilt files were read, each with every value right."""
    rng, sound, harmless = random.Random(seed), _values(from_bytes(content)), 0
    for place in places:
        for spoilt in (_flipped(content, place, rng), content[:place]):
            try:
                document = from_bytes(spoilt)
            except BadContent:
                continue
            require(_values(document) == sound, f"Damage at byte {place} gave other values.")
            harmless += 1
    return harmless


def _values(document: Document) -> object:
    arrays = {
        (kind, name): np.asarray(array).tolist()
        for kind, table in document.tables.items()
        for name, array in table.items()
    }
    return document.project, document.content, arrays
