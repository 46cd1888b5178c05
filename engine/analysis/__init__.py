"""Keys, chords, phrases and roles. `sheet.analyse` finds them all, and the files beside it each find one thing."""
