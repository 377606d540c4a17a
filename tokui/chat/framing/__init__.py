"""What each provider adds around the messages and tools of a request."""
