"""GCM Studio: landmarks, boxes, and the scores that they give."""
