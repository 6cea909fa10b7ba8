"""Windows' loader is a stand-in here, so these show what is asked of it, and when."""

import ctypes
import importlib
import sys
from unittest.mock import Mock

import pytest

import gcm_studio.ui


@pytest.mark.parametrize("fault", [None, FileNotFoundError])
def test_the_package_asks_windows_for_its_own_icu_and_does_without(monkeypatch, fault):
    loader = Mock(side_effect=fault)
    with monkeypatch.context() as patch:
        patch.setattr(ctypes, "WinDLL", loader, raising=False)
        patch.setattr(sys, "platform", "win32")
        importlib.reload(gcm_studio.ui)
    loader.assert_called_once_with("icuuc.dll", winmode=0x800)
