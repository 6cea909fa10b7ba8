"""Methods that give every curve the same numbered points, one module a method."""
