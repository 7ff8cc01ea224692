"""What every command needs of a picture: its specimen, a sample, its light and its phases."""
