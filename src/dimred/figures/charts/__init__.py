"""Each kind of plot, written once: for the standard figures, the declared ones and `dimred.plot`."""
