"""Rules that keep the source easy to search."""

import ast
import re
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).parent.parent
MODULES = sorted((ROOT / "gcm_studio").rglob("*.py"))


def test_no_two_classes_share_a_name():
    places = defaultdict(list)
    for module in MODULES:
        for name in re.findall(r"^ *class (\w+)[(:\[]", module.read_text("utf-8"), re.MULTILINE):
            places[name].append(module.relative_to(ROOT).as_posix())
    assert "Project" in places
    assert {name: files for name, files in places.items() if len(files) > 1} == {}


def test_every_package_says_what_it_is_for():
    inits = {module.with_name("__init__.py") for module in MODULES}
    assert len(inits) > 1
    assert [init for init in inits if not ast.get_docstring(ast.parse(init.read_bytes()))] == []
