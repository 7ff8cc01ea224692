"""The commands as functions on arrays: the one way in, for Python and for the command line.

Each module has two levels. The public function takes arrays and keywords, and makes them into a
`Field` and a settings object. `analyse` takes those, and is what the command line calls too.
"""
