"""Undo, for studies that are in no project."""


def undone(study, earlier):
    """As in a project, the earlier records are put again: the study is equal, but is a new one."""
    now, then = records_of(study), records_of(earlier)
    differing = [key for key in {**now, **then} if now.get(key) != then.get(key)]
    return study.with_records({key: then.get(key) for key in differing})


def records_of(study):
    parts = (study.catalogue, *study.by_item.values())
    return {key: record for part in parts for key, record in part.records.items()}
