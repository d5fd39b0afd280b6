"""The probe `truth`: playing the rest of a round again from each lie, with it and without it."""
