"""The window. Widgets paint and pass on intent; musical rules live in the engine."""
