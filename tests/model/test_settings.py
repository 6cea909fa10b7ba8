import pytest

from gcm_studio.model.records import Setting
from gcm_studio.model.settings import Settings, read_settings, setting


def test_stored_values_take_the_place_of_defaults():
    stored = [setting("pooled_sigma", True), setting("box_group_iou", 0.5)]
    assert read_settings(stored) == Settings(pooled_sigma=True, box_group_iou=0.5)


@pytest.mark.parametrize("value", ["0", "2", '"text"', "{", "", "NaN", "\udcff"], ids=ascii)
def test_an_unusable_value_leaves_the_default(value):
    assert read_settings([Setting("sigma_floor", value)]) == Settings()


def test_a_setting_of_a_newer_version_is_passed_over():
    assert read_settings([setting("not_invented_yet", 1)]) == Settings()
