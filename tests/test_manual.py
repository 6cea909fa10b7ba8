"""The manual's links, screenshots and list of commands."""

import re
from pathlib import Path

import pytest

from gcm_studio.cli.registry import app
from scripts.make_screenshots import SCENES

ROOT = Path(__file__).parent.parent
README, PAGES = ROOT / "README.md", sorted((ROOT / "docs").glob("*.md"))
INDEX = ROOT / "docs" / "index.md"


def links(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8"))
    return [((page.parent / file).resolve() if file else page, anchor) for file, anchor in targets]


def headings(page):
    return re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)


def anchors(page):
    return [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in headings(page)]


@pytest.mark.parametrize(
    "page", [README, ROOT / "CONTRIBUTING.md", *PAGES], ids=lambda page: page.name
)
def test_every_link_leads_somewhere(page):
    for file, anchor in links(page):
        assert file.exists()
        assert not anchor or anchors(file).count(anchor) == 1


def test_the_readme_leads_to_an_index_of_every_page_by_its_title():
    assert (INDEX.resolve(), "") in links(README)
    listed = re.findall(r"^- \[(.+?)\]\((.+?)\)", INDEX.read_text("utf-8"), re.MULTILINE)
    titles = [(headings(page)[0], page.name) for page in PAGES if page != INDEX]
    assert sorted(listed) == sorted(titles)


def test_every_screenshot_is_shown_and_made_by_the_script():
    shown = {file.stem for page in PAGES for file, _ in links(page) if file.suffix == ".png"}
    assert shown == set(SCENES) == {file.stem for file in (ROOT / "docs" / "images").iterdir()}


def test_every_command_is_listed():
    page = (ROOT / "docs" / "command-line.md").read_text("utf-8")
    names = {command.name for command in app.registered_commands} - {"open"}
    assert names <= set(re.findall(r"^\| `([\w-]+)", page, re.MULTILINE))
