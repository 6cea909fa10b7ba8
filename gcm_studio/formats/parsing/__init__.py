"""Numbers, delimited text, JSON and XML, with errors that name the place."""
