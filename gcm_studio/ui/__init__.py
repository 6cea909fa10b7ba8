"""The window. The only package that knows Qt."""

from gcm_studio.ui.system_icu import load_system_icu

load_system_icu()
