"""Results as styled text, for the commands and the app alike."""
