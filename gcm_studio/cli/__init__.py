"""The command line: thin commands over `gcm_studio.project`."""
