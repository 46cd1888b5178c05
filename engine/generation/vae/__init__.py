"""The variational-attention VAE."""
