"""The HTML report and the live explorer."""
