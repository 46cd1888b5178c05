"""The band under a finished lead sheet. It knows no tokens and no network."""
