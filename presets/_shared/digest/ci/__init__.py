"""Readers that cut the log of a CI job into its steps. `digest.steps` chooses one."""
