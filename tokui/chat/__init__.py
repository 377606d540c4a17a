"""Chat requests: what the model reads, and what each part of it costs."""
