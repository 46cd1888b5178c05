"""Everything musical, with no Qt: shared by the window, the command line and training."""
