"""The samples that come with the program."""
