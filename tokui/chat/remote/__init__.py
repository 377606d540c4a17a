"""One module for each provider's counting service."""
