"""Words on a tune: syllables, the notes that they belong to, and words as they are typed."""
