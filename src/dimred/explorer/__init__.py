"""The live page that `dimred explore` serves."""
