"""The trainer of capture's rhythm counts."""
