"""The command line: the Typer application, interactive questions and the prompt."""
