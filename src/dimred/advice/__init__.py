"""Comparisons across runs: summaries over seeds, verdicts against controls, recommendations."""
