"""Glitchwatch finds the game bugs that do not crash."""
