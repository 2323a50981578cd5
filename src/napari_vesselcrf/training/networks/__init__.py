"""Train the networks, with PyTorch."""
