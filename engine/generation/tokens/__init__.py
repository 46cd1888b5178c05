"""Notes to the network's tokens, and back."""
