"""The `dimred` command: a module per subcommand."""
