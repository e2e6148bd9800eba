"""The HTML report, and the map that it shares with the explorer."""
