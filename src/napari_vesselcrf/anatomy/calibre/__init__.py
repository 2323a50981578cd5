"""The width of a vessel, from its cross-profile, as it would be without the blur."""
