from gcm_studio.model.records import Item, Landmark, LandmarkMark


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
