"""Defining the curves of the protocol, and tracing them in Mark."""
