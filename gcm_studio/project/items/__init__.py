"""The specimens or images of a study: their names and fields."""
