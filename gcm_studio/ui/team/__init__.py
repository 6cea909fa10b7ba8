"""The Team tab: assignments, progress and blind marking."""
