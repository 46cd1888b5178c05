"""What is asked for, bar by bar. Nothing here loads torch."""
