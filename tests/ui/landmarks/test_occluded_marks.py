from tests.ui.landmarks.test_mark_landmarks import marks, squares


def test_q_switches_occlusion_which_outlasts_a_drag(launch, make_project):
    user = launch(make_project(squares()))
    user.click(20, 0)
    user.press("Q")
    user.drag((20, 0), (60, 0))
    assert (round(marks(user)["L0"].x), marks(user)["L0"].occluded) == (60, True)
    user.press("Q")
    assert not marks(user)["L0"].occluded
    user.press("Ctrl+Z")
    assert marks(user)["L0"].occluded
