"""Where does the texture differ from the rest, or from known-good images?"""
