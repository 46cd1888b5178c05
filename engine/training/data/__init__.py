"""The public data sets as songs with known answers, and the one split that every model keeps to."""
