"""What every feature of the window shares: the workspace, commands, theme and workers."""
