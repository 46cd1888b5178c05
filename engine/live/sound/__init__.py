"""From a song to audio: playback, the synth and its output, and WAV files."""
