"""What is measured on a field beside its mean: sizes, profiles and limits; and pooling."""
