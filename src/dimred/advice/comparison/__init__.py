"""Methods compared across data sets: tables, mean ranks and significance tests."""
