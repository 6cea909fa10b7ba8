from gcm_studio.model.records import Item, Landmark, LandmarkMark, ProtocolCurve


def test_a_distance_is_defined_listed_and_shown_on_the_image(make_project, launch):
    records = [Item("s", "s", scale=0.5)]
    for order, point in enumerate([(0, 0), (60, 80), (0, 80)]):
        id = f"L{order}"
        records += [Landmark(id, id, order), LandmarkMark("s", "ann", id, *point)]
    user = launch(make_project(records))
    user.open_page("Measurements")
    user.push(user.view.add)
    dialog = user.dialog
    user.click_row(dialog.choices, 0)
    user.push(dialog.go)
    assert "two landmarks" in dialog.problem.text()
    user.click_row(dialog.choices, 1)
    dialog.name.setText("span")
    user.push(dialog.go)
    user.settle()
    assert user.view.table.model().index(0, 2).data() == "50.00"
    user.open_tab("Mark")
    user.settle()
    user.page.canvas.grab()
    assert user.view.aids.measurements.listed[1] == "span: 50 mm"


def test_the_protocol_editor_defines_a_length_that_shows_on_imported_landmarks(
    make_project, launch
):
    records = [Item("s", "s"), ProtocolCurve("c", "edge", 0, start="L0", end="L1")]
    for order, point in enumerate([(0, 0), (60, 80)]):
        id = f"L{order}"
        mark = LandmarkMark("s", "imported", id, *point, origin="imported")
        records += [Landmark(id, id, order), mark]
    user = launch(make_project(records))
    user.open_tab("Mark")
    user.push(user.view.protocol.edit)
    editor, pages = user.view.measurements, user.view.pages.buttons
    user.push(pages["curves"])
    user.click(30, 40)
    user.push(pages["measurements"])
    user.click(50, 10)
    assert len(user.study.landmarks) == 2
    for type_, rows in (("length", [0]), ("distance", [0, 1])):
        user.push(editor.add)
        user.push(user.dialog.type.buttons[type_])
        for row in rows:
            user.click_row(user.dialog.choices, row)
        user.push(user.dialog.go)
    user.page.canvas.grab()
    user.push(editor.remove)
    user.push(editor.done)
    user.settle()
    user.page.canvas.grab()
    assert user.view.aids.measurements.listed[1:] == ["length edge: 100 px"]
    assert user.page.prompt_bar.title.text() == "Every landmark and curve is marked"
