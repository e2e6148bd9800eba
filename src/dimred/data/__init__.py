"""Data sets: how they are declared, read, prepared and stored."""
