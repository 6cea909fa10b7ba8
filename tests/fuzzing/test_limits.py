import re
import subprocess
import sys
from pathlib import Path

import pytest

from gcm_studio.formats import limits

ROOT = Path(__file__).parents[2]
LIMITS = {name: one for name, one in vars(limits).items() if isinstance(one, limits.Limit)}


def test_the_manual_states_every_limit_and_no_other():
    section = (ROOT / "docs/formats.md").read_text(encoding="utf-8").split("## Limits")[1]
    cells = re.findall(r"^\|.*\| (\d.*) \|$", section.split("\n## ")[0], re.MULTILINE)
    stated = [limit for cell in cells for limit in cell.split("; ")]
    assert sorted(stated) == sorted(map(str, LIMITS.values()))


@pytest.mark.skipif(sys.platform != "linux", reason="The cap on memory needs Linux")
@pytest.mark.slow
def test_a_file_past_any_limit_is_refused_under_a_cap_on_memory_and_time(tmp_path):
    from tests.fuzzing.past_limits import CASES

    command = [sys.executable, "-m", "tests.fuzzing.past_limits", str(tmp_path)]
    child = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True)
    refusals = dict(line.split("\t") for line in child.stdout.splitlines())
    for name, (expected, _) in CASES.items():
        assert str(expected) in refusals.get(name, f"{name} passed a cap. {child.stderr}")
    assert [one for one in LIMITS.values() if f" {one.unit}" not in child.stdout] == []
