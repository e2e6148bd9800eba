"""What every layer needs: errors, declared parameters, text, files and hashes."""
