"""The seeded generator of `sample_projects/`. Run `python -m scripts.make_samples`."""
