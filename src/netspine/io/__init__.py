"""Files and foreign objects to columns, and back. Nothing here knows of `Network`."""
