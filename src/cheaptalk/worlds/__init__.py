"""The kinds of world. Each is a `World`, as `play/world.py` describes it."""
