"""Keeps users' text as text in the CSV files that Glitchwatch writes for people."""

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def inert(cell: object) -> object:
    """Spreadsheets run text that looks like a formula, unless an apostrophe comes first."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip(" ").startswith(FORMULA_STARTS) else cell
