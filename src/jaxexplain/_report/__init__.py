"""Renderings of a Diagnosis: plain text, terminal colour and HTML."""
