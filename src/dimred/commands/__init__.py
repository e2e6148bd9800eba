"""What each `dimred` subcommand does."""
