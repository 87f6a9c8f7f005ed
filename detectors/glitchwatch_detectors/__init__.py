"""Glitchwatch's detectors: numerics only. `contract` says what a detector is, `registry` finds them."""
