"""The paper's methods (Euclidean, MDL and AIAS) and their optimiser."""
