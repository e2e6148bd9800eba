"""A reader per family of formats. Each turns a file into `Raw`."""
