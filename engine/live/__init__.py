"""The synth, playback, MIDI ports and recording. Neither Qt nor torch is imported here."""
