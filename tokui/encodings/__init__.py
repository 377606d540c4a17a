"""Every tokenizer behind one `Encoding`, and the store of their vocabularies."""
