"""Edits, their history, and the document that holds both."""
