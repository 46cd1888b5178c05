"""The variational-attention VAE, and the takes written with it."""
