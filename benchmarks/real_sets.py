"""The real outline sets in the folder that GCM_STUDIO_DATA names."""

import json
import os
import sys
import tempfile
from pathlib import Path

from gcm_studio import Project
from gcm_studio.model.study import Study
from gcm_studio.project.open_project import OpenProject


def data_folder() -> Path:
    if not (folder := os.environ.get("GCM_STUDIO_DATA")):
        print("Skipped: set GCM_STUDIO_DATA to the folder of real data.")
        sys.exit(0)
    return Path(folder)


def outline_sets() -> dict[str, Study]:
    """Each folder of `curves/` holds curves.csv, landmarks.csv and about.json."""
    studies = {}
    for folder in sorted((data_folder() / "curves").iterdir()):
        closed = json.loads((folder / "about.json").read_bytes())["closed"]
        with tempfile.TemporaryDirectory() as scratch:
            project = Project(Path(scratch) / "set.gcm")
            project.import_files(folder / "curves.csv", folder / "landmarks.csv", closed=closed)
            with OpenProject.open(project.folder) as opened:
                studies[folder.name] = opened.study
    return studies
