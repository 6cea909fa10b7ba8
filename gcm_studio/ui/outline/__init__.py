"""The parts of the Outline tab."""
