"""What several request formats share: reading keys, blocks, messages, tools and settings."""
