"""Is the field stationary, what is its mean, and how precisely is that known?"""
