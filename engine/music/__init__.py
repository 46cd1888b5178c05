"""Immutable musical values. Time is in ticks, bars count from 0, and spans exclude their end."""
