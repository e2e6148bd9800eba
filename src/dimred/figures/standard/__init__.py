"""The figures that every data set gets."""
