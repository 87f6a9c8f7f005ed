"""Compares detectors and their settings on labelled data, after Pasupathipillai's BAD framework."""
