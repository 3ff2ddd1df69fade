"""The registry of methods, and the driver that fits and then scores."""
