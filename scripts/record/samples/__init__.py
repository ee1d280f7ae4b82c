"""What the client does in each sample. The shell file of the same name builds its network."""
