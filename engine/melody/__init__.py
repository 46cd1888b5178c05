"""Which parts, bars and notes carry the tune."""
