"""Central-reflex failures, and the corrections that a person makes."""
