"""The commands, by topic. Each takes a Call, and then its own arguments and options."""
