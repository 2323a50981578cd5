"""The models: what they see, what they give, their files and the shipped set."""
