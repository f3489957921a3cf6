"""The sides: where each of the things that disagree got what is in dispute."""
