"""The supported games, defined as data: rulesets, dice, house rules and effect catalogues."""
