"""The Outline tab: making and editing curves."""
