"""What a search does differently where its situations are conversations."""
