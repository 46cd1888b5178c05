"""The lead sheet beside the roll, and its ways onto paper."""
