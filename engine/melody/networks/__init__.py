"""The melody models, which run on numpy."""
