"""Writing a plan: the network draws each bar several times, and one draw is chosen."""
