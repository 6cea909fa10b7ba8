import os
import sys
from pathlib import Path

import pytest

from gcm_studio.cli.main import main
from gcm_studio.cli.registry import app
from gcm_studio.cli.wildcards import expand_wildcards
from gcm_studio.errors import StudioError
from gcm_studio.project.open_project import OpenProject


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("b.tps", "a.tps", "._a.tps", "-c.txt", "site=x", "set [1]/é 1.tps", "set 1/2.tps"):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(f"LM=3\n0 0\n4 0\n0 3\nID={Path(name).stem}\n", encoding="utf-8")


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("import|p|*.tps", "import|p|a.tps|b.tps"),
        ("merge|p|--json|?.tps|none*", "merge|p|--json|a.tps|b.tps|none*"),
        ("import|p|set [1]/*.tps", f"import|p|set [1]{os.sep}é 1.tps"),
        ("import|p|*.txt", f"import|p|.{os.sep}-c.txt"),
        ("import|p|--|-*", f"import|p|--|.{os.sep}-c.txt"),
        ("info|a*", "info|a.tps"),
        ("outlines|p|--masks|set 1*", "outlines|p|--masks=set 1"),
        ("outlines|p|--masks=set 1*", "outlines|p|--masks=set 1"),
        ("import|p|a*|--annotator|*", "import|p|a.tps|--annotator=*"),
        ("gcm|p|--where|site=*", "gcm|p|--where=site=*"),
        ("gcm|p|--where=site=?", "gcm|p|--where=site=?"),
        ("import|~|[ab].tps|%PATH%|$PATH|b*", "import|~|[ab].tps|%PATH%|$PATH|b.tps"),
        ("import|p|a*|--annotator", "import|p|a.tps|--annotator"),
        ("--help|*", "--help|*"),
    ],
)
def test_only_paths_are_expanded(typed, meant):
    assert expand_wildcards(app, typed.split("|")) == meant.split("|")


def test_an_option_for_one_path_refuses_several():
    with pytest.raises(StudioError, match=r"--masks takes one path, and set\* matches 2"):
        expand_wildcards(app, ["outlines", "p", "--masks", "set*"])


@pytest.mark.skipif(sys.platform != "win32", reason="elsewhere the shell expands wildcards")
def test_the_command_imports_the_files_that_match(monkeypatch):
    monkeypatch.setattr(sys, "argv", ["gcm-studio", "import", "p.gcm", r".\*.tps"])
    with pytest.raises(SystemExit, match="0"):
        main()
    with OpenProject.open(Path("p.gcm")) as project:
        assert sorted(project.study.items) == ["a", "b"]
