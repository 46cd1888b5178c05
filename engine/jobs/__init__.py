"""The slow work: the model process that does it, and the queue that decides what it does next."""
