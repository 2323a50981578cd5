"""Run over many photographs, and keep their results together."""
