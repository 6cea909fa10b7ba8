"""Small widgets that give the window one style."""
