"""The values that methods read, and the space in which samples are compared."""
