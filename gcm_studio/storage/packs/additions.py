"""Puts the tables and columns that format 1 has gained where its first reader passes over them.

That reader refuses a pack or returned file with a table or column that it does not know. So
those go into an attachment of `edits.h5`, which it ignores.
"""

from gcm_studio.storage.hdf5.document import BadContent, Document, Table, from_bytes, to_bytes
from gcm_studio.storage.hdf5.edit_tables import Tables, understood

_EDIT_COLUMNS = "edit_id edit_author edit_time edit_replaces edit_deleted"

# Never add to this: it is what installed copies accept.
ORIGINAL_COLUMNS = {
    kind: frozenset(f"{_EDIT_COLUMNS} {names}".split())
    for kind, names in {
        "item": "id name order image width height scale y_up source_id guide_only",
        "landmark": "id name order curve instruction guide_x guide_y retired pair",
        "class": "id name order source_id retired",
        "setting": "name value",
        "curve": "item name curve",
        "assignment": "item annotator repeat order",
        "landmark_mark": "item annotator landmark x y position curve_version repeat origin",
        "box": "item annotator id label xmin ymin xmax ymax difficult crowd area order repeat "
        "origin",
        "finished": "item annotator repeat",
        "annotator": "name counted",
        "removed_run": "run",
        "orientation": "item curve curve_version start forward mirrored",
        "box_ruling": "item id reviewer set_aside label xmin ymin xmax ymax difficult crowd order "
        "reason kept",
        "dismissed_case": "item run case reviewer",
        "landmark_ruling": "item landmark action reviewer annotator repeat x y partner reason",
    }.items()
}


def with_additions_attached(project: str, tables: Tables) -> Document:
    """The file of edits of a pack or returned file."""
    original: dict[str, Table] = {}
    added: dict[str, Table] = {}
    for kind, table in tables.items():
        known = ORIGINAL_COLUMNS.get(kind, frozenset())
        if old := {name: data for name, data in table.items() if name.split(".")[0] in known}:
            original[kind] = old
        if new := {name: data for name, data in table.items() if name not in old}:
            added[kind] = new
    attachment = to_bytes(Document(project, "edits", added)) if added else b""
    return Document(project, "edits", original, attachment)


def all_tables(document: Document) -> Tables:
    """The tables of such a file, joined with those of its attachment. Raises BadContent."""
    if not understood(document.tables):
        raise BadContent("holds kinds of record that need a newer GCM Studio")
    added = from_bytes(document.attachment).tables if document.attachment else {}
    return {
        kind: {**added.get(kind, {}), **document.tables.get(kind, {})}
        for kind in {**document.tables, **added}
    }
