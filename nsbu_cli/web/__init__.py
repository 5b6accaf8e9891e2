"""The web server for the players' phones and the stage. It contains no game rules."""
