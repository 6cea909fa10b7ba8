"""The Mark tab for landmarks, and editing the protocol."""
