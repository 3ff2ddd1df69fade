"""The network, and the cleaning that turns rows into one."""
