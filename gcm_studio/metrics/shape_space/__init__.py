"""Procrustes superimposition, sliding, principal components and deformation grids."""
