"""The command line: thin commands over the table, the rules and the views."""
