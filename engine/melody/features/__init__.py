"""A song as numbers for the melody models: its strikes and cells, and the measures of each."""
