"""The results folder: its layout, its formats, and `dimred.load`."""
