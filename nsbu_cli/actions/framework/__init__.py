"""The framework that declares and runs actions, and the types that handlers use."""
