"""MIDI messages, and the ports that carry them to and from keyboards and DAWs."""
