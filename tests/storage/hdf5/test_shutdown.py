import subprocess
import sys

import pytest

BUSY_AT_THE_END = """
import sys, threading, time
from pathlib import Path
import numpy as np
from gcm_studio.storage.hdf5.document import Document, from_bytes, to_bytes
from gcm_studio.storage.hdf5.flat import write_flat

tables = {{f"t{{index}}": {{"x": np.arange(9)}} for index in range(200)}}
document = Document("ab" * 8, "edits", tables)
content = to_bytes(document)

def work():
    while True:
        {step}

threading.Thread(target=work, daemon=True).start()
time.sleep(0.02)
"""


@pytest.mark.parametrize(
    "step",
    ["to_bytes(document)", "from_bytes(content)", "write_flat(Path(sys.argv[1]), tables, {})"],
)
def test_the_program_ends_cleanly_while_a_thread_is_in_hdf5(step, tmp_path):
    command = [sys.executable, "-c", BUSY_AT_THE_END.format(step=step), str(tmp_path / "flat.h5")]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)
    assert (ended.returncode, ended.stderr) == (0, "")
