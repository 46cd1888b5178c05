"""Choosing each bar of a take among many proposals."""
