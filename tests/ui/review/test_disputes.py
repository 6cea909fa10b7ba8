from gcm_studio.model.records import Box, BoxClass, Finished, Item
from gcm_studio.model.settings import setting
from gcm_studio.project.boxes.truth import box_truth


def test_disputes_are_settled_by_filter_or_selection_in_one_step(launch, make_project):
    records = [BoxClass("c", "cat"), BoxClass("d", "dog"), setting("box_min_share", 1.0)]
    for item in "ab":
        records += [Item(item, item, width=200, height=200)]
        records += [Finished(item, "ben"), Finished(item, "cy")]
        for at, (name, label) in enumerate([("ben", "c"), ("ben", "d"), ("cy", "c")]):
            records.append(Box(item, name, f"{item}{at}", label, 50 * at, 0, 50 * at + 30, 30))
    user = launch(make_project(records))
    user.open_tab("Review")

    def counts():
        truths = [box_truth(user.study, item) for item in "ab"]
        return [(len(one.boxes), len(one.disputed)) for one in truths]

    def narrow(**choices):
        user.push(user.view.queue.buttons["settle…"])
        for name, text in choices.items():
            combo = getattr(user.dialog, name)
            combo.setCurrentText(text)
            combo.activated.emit(combo.currentIndex())

    narrow(annotator="ben")
    user.push(user.dialog.keep)
    assert counts() == [(2, 1), (2, 1)]
    user.workspace.undo()
    assert counts() == [(0, 3), (0, 3)]
    narrow(image="b", label="cat")
    assert user.dialog.exclude.text() == "Exclude 2 boxes"
    user.click_row(user.dialog.table, 1)
    user.push(user.dialog.exclude)
    assert counts() == [(0, 3), (0, 2)]
