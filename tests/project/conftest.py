import pytest

from gcm_studio.model.study import Study
from gcm_studio.project.importing import ImportOptions, plan_import


class Importer:
    """Imports into a study that is kept in memory."""

    def __init__(self, folder):
        self.folder, self.study = folder, Study()

    def write(self, name, text, encoding="utf-8"):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.replace(" / ", "\n").encode(encoding))
        return path

    def files(self, *names, **options):
        paths = [self.folder / name for name in names]
        plan = plan_import(self.study, self.folder / "p.gcm", paths, ImportOptions(**options))
        updates = {record.key: record for record in plan.records}
        self.study = self.study.with_records(updates).with_runs(plan.runs)
        return plan

    def __call__(self, text, name="table.csv", encoding="utf-8", **options):
        """Import one file, whose lines are separated by " / "."""
        return self.files(self.write(name, text, encoding), **options)

    def fresh(self):
        return Importer(self.folder)


@pytest.fixture
def importer(tmp_path):
    return Importer(tmp_path)
