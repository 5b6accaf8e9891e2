"""The commands that ask or print more than their action's result, by the action's topic."""
