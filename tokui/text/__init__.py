"""The text: holding, editing, measuring, showing, reading and saving it exactly."""
