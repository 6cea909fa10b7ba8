"""Shape space: a study after Procrustes superimposition, its components and its outliers."""
