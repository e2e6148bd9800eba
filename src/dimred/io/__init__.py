"""Sources and readers: from a file, a download or a generator to a matrix with its annotations."""
