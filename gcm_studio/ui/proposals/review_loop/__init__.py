"""Do a few, propose the rest, review the uncertain: what landmarks, outlines and boxes share."""
