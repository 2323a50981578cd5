"""The field of view, the optic disc and the structural measurements."""
