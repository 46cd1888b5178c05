"""How a song is built: the models and rules behind its phrases, letters and roles."""
