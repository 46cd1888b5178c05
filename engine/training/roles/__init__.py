"""The role network's trainer."""
